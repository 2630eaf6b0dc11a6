import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.errors import BadInput
from librarian.features.evaluation.golden import read_questions
from librarian.features.feedback.answers import ENOUGH_RATINGS, rated_confidence, record_rating
from librarian.features.review.advice import pack_for
from librarian.features.review.axes import Axis
from librarian.features.statements.question import parse
from librarian.store.ledger import Ledger
from tests.scripted_model import Fault, Message
from tests.service_repository import create_service

UNVERIFIED = "unverified_by_trace(llm_unavailable)"
PRICING = "backend/shop/pricing.py"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Asking writes to the ledger, so this is not the shared service. Each test asks questions of its own."""
    project = create_service(tmp_path_factory.mktemp("dialogue"))
    project.refresh()
    with project.kept_open():
        yield project


@pytest.fixture
def shop(built):
    return built.at(built.root)


def said(reply, section):
    return [row["text"] for row in reply["results"] if row["section"] == section]


@pytest.mark.parametrize(
    ("question", "kind", "section", "words"),
    [
        ("Why does add_tax round down?", "why", "reasons", "because the tax office does"),
        ("Why are prices kept in cents?", "why", "reasons", "floats cannot hold a tenth"),
        ("How does order_total work?", "how", "calls", "apply_discount: Takes a percentage off."),
        ("How does order_total work?", "how", "source", "return add_tax(apply_discount("),
        ("How do I run the tests?", "how", "commands", "`make test`"),
        ("What is this project?", "how", "summary", "A small order service"),
        ("What breaks if I remove add_tax?", "what_if", "impact", "backend/shop/orders.py: place_order calls"),
        ("Where is the discount applied?", "where", "definitions", "apply_discount"),
        ("Who calls order_total?", "where", "users", "place_order -> order_total"),
        ("Which tests cover apply_discount?", "where", "tests", "test_discount_never_goes_below_zero"),
        ("When was apply_discount last changed?", "when", "history", "Fix negative totals"),
        ("When was the web client added?", "when", "history", "2023-02-06, Author Two"),
        ("Who owns the worker?", "who", "owners", "declared four@example.com"),
        ("What should I refactor first?", "recommend", "debt", "shipping_cost: complex"),
    ],
)
def test_each_kind_of_question_draws_on_its_own_evidence(shop, question, kind, section, words):
    reply = shop.json("ask", question)
    assert (reply["question_kind"], reply["answered"], reply["unverified"]) == (kind, True, UNVERIFIED)
    assert words in "\n".join(said(reply, section))
    for row in reply["results"]:
        assert row["origin"] == "method" or (row["origin"] in ("structural", "quoted") and row["evidence"]), row
    for command in reply["next"]:
        assert shop.run(*shlex.split(command)[1:]).status == 0, command


def test_it_says_so_when_the_evidence_has_no_answer(shop):
    reply = shop.json("ask", "How do orders use a zeppelin?")
    assert (reply["answered"], reply["results"]) == (False, [])
    assert reply["caveats"] == ["No file contains the word zeppelin."]
    assert reply["gaps"][0]["missing"] == "No answer was found in the indexed evidence."

    outcome = shop.run("ask", "Why does customer_emails exist?")
    assert outcome.out.startswith("No answer was found. These are the closest")
    assert "gap: The LLM is turned off." in outcome.err and UNVERIFIED not in outcome.err


def test_the_parts_of_an_unknown_name_are_no_evidence_for_it(shop):
    assert shop.json("ask", "How does total_order work?")["answered"] is False
    assert shop.json("ask", "How does discount/tax work?")["answered"] is True


def test_a_misspelt_name_gets_a_clarifying_question(shop):
    asked = shop.json("ask", "Who calls aply_discount?")["clarifying_questions"]
    assert asked[0].startswith("By aply_discount, do you mean apply_discount")


def test_a_replaced_decision_is_never_quoted_without_its_doubt(shop, llm):
    def reply(request):
        number = next(number for number, (about, _) in request.evidence.items() if "0001" in about)
        return {"answer": [request.statement("They were simpler.", number=number)]}

    llm.script.append(reply)
    rows = llm.serve(shop).results("ask", "Why are prices floats?")
    assert rows[0]["origin"] == "llm" and rows[0]["defeaters"]
    old = [row for row in rows if "0001" in (row["evidence"][0].get("path") or "")]
    assert old and all(row["defeaters"][0]["kind"] == "contradiction" for row in old)


def test_explain_takes_a_definition_a_file_a_folder_and_a_topic(shop):
    function = shop.json("explain", "apply_discount")
    assert said(function, "contract") == ["apply_discount refuses when percent < 0; raises ValueError"]
    assert "Introduced 2023-01-09" in said(function, "history")[0]
    assert "order_total: The sum of the prices, after discount and tax." in said(
        shop.json("explain", PRICING), "members"
    )
    assert "worker" in said(shop.json("explain", "worker"), "summary")[0]
    assert said(shop.json("explain", "shipping", "cost"), "definitions")[0].startswith("shipping_cost")
    assert "Did you mean apply_discount" in shop.run("explain", "aply_discount").err


def test_a_models_claims_cite_checked_lines_and_are_replayed(shop, llm):
    def reply(request):
        true = request.statement("It stops at zero.", "return max(0, cents")
        return Message({"answer": [true, request.statement("It emails.", "send_email()", number=1)]}, model="served")

    llm.script.append(reply)
    first, again = (llm.serve(shop).json("ask", "How is apply_discount bounded?") for _ in range(2))
    [row] = [row for row in first["results"] if row["origin"] == "llm"]
    assert (row["text"], row["provenance"]["model"]) == ("It stops at zero.", "served")
    assert row["evidence"] == [{"kind": "span", "path": PRICING, "line": 10, "end_line": 10}]
    assert (first["rejected"], first["unverified"], first["confidence"]["kind"]) == (1, None, "absent")
    assert (again["id"], len(llm.requests)) == (first["id"], 1)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (Fault(401), "answered 401"),
        (Message(stop_reason="refusal"), "refused"),
        ({"answer": [{"text": "It emails.", "citations": [{"evidence": 99, "quote": "send"}]}]}, "citation check"),
    ],
)
def test_a_failed_call_falls_back_to_the_evidence(shop, llm, step, cause):
    llm.script.append(step)
    reply = llm.serve(shop).json("ask", "How does add_tax work?")
    assert reply["unverified"] == UNVERIFIED and said(reply, "source") and not said(reply, "answer")
    assert cause in next(gap["missing"] for gap in reply["gaps"] if gap["category"] == "llm")


def test_a_model_can_find_that_the_evidence_has_no_answer(shop, llm):
    llm.script.append({"answer": []})
    assert llm.serve(shop).json("ask", "How fast is order_total?")["answered"] is False


def test_asking_leaves_the_index_fresh_and_the_table_shows_the_answer(shop, llm):
    answer = llm.serve(shop).json("ask", "Where is cancel_order defined?")
    shop.json("feedback", answer["id"], "--rating", "5")
    status = shop.json("status")
    assert status["fresh"] and {row["state"] for row in status["results"]} == {"fresh"}

    [row] = shop.results("sql", f"FROM librarian_dialogue WHERE query_id = '{answer['id']}'")
    assert (row["query_type"], row["user_rating"], row["user_correction"]) == ("where", 5, None)
    assert row["response_text"].startswith("llm: The answer.")
    assert len(llm.requests) == 1


def test_explain_gives_a_models_account_that_the_audit_accepts(shop, llm):
    with_model = llm.serve(shop.at(shop.root))
    function, module = (
        with_model.json("explain", "apply_discount"),
        with_model.json("explain", "backend/shop/orders.py"),
    )
    assert (said(function, "answer"), said(function, "mechanism")) == (["The summary."], ["The mechanism."])
    assert [row["origin"] for row in function["results"] if row["section"] == "contract"] == ["llm", "structural"]
    assert said(module, "gotchas") == ["The gotchas."]
    assert said(shop.json("explain", "apply_discount"), "answer") == ["The summary."]  # With the model off.
    assert len(llm.requests) == 2 and shop.json("status")["fresh"]

    assert shop.results("sql", "SELECT 1 FROM librarian_dialogue WHERE origin = 'llm' AND query_type = 'explain'")
    assert shop.results("audit") == []


def test_a_correction_overrides_later_answers_until_it_is_withdrawn(shop, llm):
    first = shop.json("ask", "Why does find_order exist?")
    shop.json("feedback", first["id"], "--correction", "Support looks orders up with it.")

    later = llm.serve(shop.at(shop.root)).json("ask", "what is the reason for `find_order`")
    assert (later["results"][0]["text"], later["results"][0]["origin"]) == ("Support looks orders up with it.", "noted")
    assert [each["kind"] for each in later["defeaters"]] == ["user_override"]
    assert later["answered"] and not llm.requests

    other = shop.json("ask", "Who owns find_order?")
    assert said(other, "corrections") == ["On “Why does find_order exist?”: Support looks orders up with it."]
    assert not said(other, "correction")

    shop.json("feedback", later["id"], "--correction", "")
    assert shop.json("ask", "Why does find_order exist?")["id"] == first["id"]


def test_a_correction_is_doubted_once_its_code_changes(shop):
    path = "backend/shop/export.py"
    shop.json("feedback", shop.json("explain", "archive")["id"], "--correction", "It is a stand-in.")
    shop.write({path: (shop.root / path).read_bytes() + b"# Changed\n"})
    [row, *_] = shop.results("explain", f"{path}:8", "--no-refresh")
    shop.git("checkout", path)
    assert [each["kind"] for each in row["defeaters"]] == ["user_override", "file_changed"]


def test_enough_ratings_measure_one_model_and_no_other(shop, llm):
    ledger, asked = Ledger(shop.repository), ("ask", "Where is archive defined?")
    llm.serve(shop, large_model="rated")
    for number in range(ENOUGH_RATINGS - 1):
        record_rating(ledger, f"answer {number}", "rated", 4 if number < 24 else 3)
    before = shop.json(*asked)
    assert before["confidence"]["kind"] == "absent"

    for rating in ("5", "1"):  # The second replaces the first.
        shop.json("feedback", before["id"], "--rating", rating)
    confidence = shop.json(*asked)["confidence"]
    assert (confidence["kind"], confidence["value"], confidence["samples"]) == ("measured", 0.8, 30)
    assert rated_confidence(ledger, "none", "").kind == "absent"


def test_bad_questions_and_feedback_are_refused(shop):
    answer = shop.json("ask", "Where is get_session?")["id"]
    for arguments, words in [
        (("ask", " ?"), "empty"),
        (("ask", "why " * 600), "at most 2,000"),
        (("feedback", answer, "--rating", "6"), "rating"),
        (("feedback", answer, "--rating", "1", "--correction", "x" * 4001), "at most 4,000"),
    ]:
        outcome = shop.run(*arguments)
        assert outcome.status == 2 and words in outcome.err
    assert Ledger(shop.repository).entries(subject=answer) == []


def test_context_points_to_the_pack_that_fits(shop):
    hints = shop.json("context", "fix the crash in apply_discount")["next"]
    assert f"librarian method fix-bug {PRICING}::apply_discount" in hints


def test_check_points_to_the_pack_that_fits(shop):
    assert shop.json("check", "apply_discount")["next"] == [f"librarian method refactor {PRICING}::apply_discount"]
    tested, untested = (Axis("evidence", status, True, "") for status in ("pass", "fail"))
    changes = (["a.py"], ["a.py", "go.sum"], ["db/migrations/2.sql"])
    assert [pack_for([], tested, paths) for paths in changes] == ["review", "upgrade-dependency", "migrate-data"]
    assert pack_for([], untested, ["a.py"]) == "add-tests"


def test_golden_questions_are_scored_and_not_kept(shop, tmp_path):
    lines = [
        {"question": "Where is tax added?", "cites": [f"./{PRICING}"], "says": "ADD_TAX"},
        {"question": "Where is tax added?", "cites": ["gone.py"]},
        {"question": "How do orders use a zeppelin?", "unanswerable": True},
    ]
    (tmp_path / "golden.jsonl").write_text("\n".join(map(json.dumps, lines)))
    kept = Ledger(shop.repository).last_of_dialogue()
    reply = shop.json("eval", "--questions", tmp_path / "golden.jsonl")
    assert reply["figures"] == {"right": 0.667, "cited": 0.5, "said": 1.0, "declined": 1.0}
    assert reply["gaps"][-1]["subjects"] == ["gone.py"]
    assert Ledger(shop.repository).last_of_dialogue() == kept


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('{"question": "Why?"}', "needs cites or says"),
        ('{"question": "Why?", "says": ["a"], "cite": ["a.py"]}', "Did you mean cites"),
        ('{"question": "Why?", "says": [1]}', "says must be text"),
        ('{"question": "", "says": ["a"]}', ":1: The question is empty"),
        ("", "has 0 questions"),
    ],
)
def test_a_bad_golden_question_is_named(tmp_path, line, words):
    (tmp_path / "golden.jsonl").write_text(line)
    with pytest.raises(BadInput, match=words):
        read_questions(tmp_path / "golden.jsonl")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Why is it cached?", "Why isn't it cached?"),
        ("What if I rename load?", "What if I remove load?"),
        ("Why does a_b call c_d?", "Why does c_d call a_b?"),
        ("When was load added?", "When was load last changed?"),
        ("Why drop Python 2?", "Why drop Python 3?"),
        ("Who owns load?", "Who wrote load?"),
    ],
)
def test_different_questions_do_not_share_a_correction(one, other):
    assert parse(one, "shop").key != parse(other, "shop").key


@given(st.text(max_size=60))
def test_a_questions_key_ignores_its_spacing(text):
    assert parse(f"Why {text}", "shop").key == parse(f"  Why   {text} \n", "shop").key
