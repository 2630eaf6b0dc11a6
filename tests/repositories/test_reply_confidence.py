import pytest

from librarian.model.confidence import absent, bounded, deterministic, measured
from librarian.repositories.reply_confidence import of_rows


def confidence(*stated, recall=None, outcomes=None):
    return of_rows([{"confidence": one} for one in stated], 1, 1, outcomes, recall)


def test_reliability_is_the_rows_precision_times_recall_and_outcomes():
    found = confidence(measured(0.6, 50, "a"), deterministic(), recall=0.5, outcomes=0.5)
    assert (found.kind, found.inputs["reliability"]) == ("derived", 0.2)
    assert found.value == pytest.approx(0.2 ** (1 / 3), abs=1e-4)


def test_unmeasured_rows_leave_a_reply_with_no_number():
    found = confidence(deterministic(), absent("Why."))
    assert (found.kind, found.value, found.reason) == ("absent", None, "Why.")


def test_a_few_unmeasured_rows_or_a_range_give_a_range():
    found = confidence(*[deterministic()] * 19, absent("Why."))
    assert (found.kind, found.low, found.high) == ("bounded", round(0.95 ** (1 / 3), 4), 1)
    assert confidence(bounded(0.125, 1, "Few.")).low == 0.5


def test_an_empty_answer_has_a_number_only_if_recall_is_measured():
    assert confidence().kind == "absent"
    assert confidence(recall=0.125).value == 0.5
