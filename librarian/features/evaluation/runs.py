"""`eval`: runs the tasks, saves the results to the ledger, and reports the trend."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path

from librarian.features.evaluation import triggers
from librarian.features.evaluation.cases import Case, read_cases, split_history
from librarian.features.evaluation.past_index import Past, past_of
from librarian.features.evaluation.tasks import BACK_TESTS, Trial, search_trials, summary
from librarian.model.confidence import absent
from librarian.model.gap import Gap
from librarian.model.reply import Reply, Row
from librarian.repositories.declarations import EVERYTHING, reads
from librarian.repositories.reading import Reading
from librarian.store.home import Repository
from librarian.store.ledger import Ledger
from librarian.text import counted

COMMITS = 200  # About half of them change source files, which puts recall within ten points.
OWN_CASES = "own_cases"
_KIND = "evaluation"
_FEW_CASES = 30
_CONFIDENCE = absent("The figures are counts over the cases, and `cases` says how many.")


@reads(EVERYTHING)
def evaluate(reading: Reading, commits: int, file: Path | None, say: Callable[[str], None]) -> Reply:
    """On the repository's history, or else on the cases in a file."""
    repository = reading.repository
    own = read_cases(file, repository.root) if file else []
    with past_of(repository, say) as past:
        results, gaps = _on_own_cases(reading, past, own) if own else _on_history(reading, past, commits)
    earlier, now = recorded_runs(repository), triggers.conditions(reading)
    runs = list(earlier)
    if results:
        at = datetime.now(UTC).isoformat(timespec="milliseconds")
        run = {"at": at, "commit": reading.snapshot.manifest.commit, "results": results, "conditions": now}
        Ledger(repository).record(_KIND, repository.name, run)
        runs.append(run)
    for result in results:
        if result["cases"] < _FEW_CASES:
            few = f"{result['task']} was measured on {counted(result['cases'], 'case')}, so its figures are rough."
            gaps.append(Gap("evaluation", "low", (), few, "librarian eval --cases FILE, with more cases"))
    return reading.reply(
        [result | {"previous": _previous(earlier, result["task"])} for result in results],
        step="text_index",
        confidence=_CONFIDENCE,
        gaps=gaps,
        next=[reading.command("eval", "--trend")] if results else [],
        extra={"triggers": triggers.triggers(runs, now)},
    )


@reads("text_index", "entities")
def trend(reading: Reading, limit: int) -> Reply:
    """The newest first, and the reasons to measure again."""
    runs = recorded_runs(reading.repository)
    rows, fired = trend_rows(runs), triggers.triggers(runs, triggers.conditions(reading))
    is_due = not runs or any(each["trigger"] != triggers.DRIFT for each in fired)
    return reading.reply(
        rows[:limit],
        step="text_index",
        total=len(rows),
        confidence=_CONFIDENCE,
        next=[reading.command("eval")] if is_due else [],
        extra={"triggers": fired},
    )


def recorded_runs(repository: Repository) -> list[Row]:
    """Of this checkout, the oldest first."""
    entries = Ledger(repository).entries(kind=_KIND, subject=repository.name)
    return [entry.body | {"id": entry.id} for entry in entries]


def trend_rows(runs: Sequence[Row]) -> list[Row]:
    return [{"at": run["at"], "commit": run["commit"], **result} for run in reversed(runs) for result in run["results"]]


def _previous(runs: Sequence[Row], task: str) -> Row | None:
    return next((row["figures"] for row in trend_rows(runs) if row["task"] == task), None)


def _on_history(reading: Reading, past: Past, commits: int) -> tuple[list[Row], list[Gap]]:
    results, gaps = [], reading.gaps(["history"])
    if split := split_history(reading, commits):
        with past.at(split.base) as then:
            done = {task: back_test(then, split.later) for task, back_test in BACK_TESTS.items()}
            gaps += _text_alone(then)
        results = [{"task": task, "base": split.base, **summary(each)} for task, each in done.items() if each]
    for task in sorted(BACK_TESTS.keys() - {result["task"] for result in results}):
        missing = f"The history has no commit to test {task} on: a small one that changes source files."
        gaps.append(Gap("evaluation", "high", (), missing, "librarian eval --cases FILE"))
    return results, gaps


def _on_own_cases(reading: Reading, past: Past, cases: Sequence[Case]) -> tuple[list[Row], list[Gap]]:
    done, unknown, gaps = list[Trial](), set[str](), list[Gap]()
    ordered = sorted(cases, key=lambda case: case.commit or "")
    for commit, group in itertools.groupby(ordered, key=lambda case: case.commit):
        with past.at(commit) if commit else nullcontext(reading) as asked:
            trials = search_trials(asked, group)
            searchable = set(asked.db.column("SELECT path FROM files WHERE skipped IS NULL"))
            gaps += _text_alone(asked)
        unknown |= {path for trial in trials for path in trial.case.files} - searchable
        done += trials
    if unknown:
        missing = f"{counted(len(unknown), 'answer file')} could not be found in the index, so search cannot match."
        gaps.append(
            Gap("evaluation", "medium", tuple(sorted(unknown)), missing, "Give paths from the repository's root")
        )
    return [{"task": OWN_CASES, "base": None, **summary(done)}], list(dict.fromkeys(gaps))


def _text_alone(asked: Reading) -> list[Gap]:
    return [] if asked.db.value("SELECT state FROM vectors") == "on" else asked.gaps(["vectors"])
