"""Builds the test selection reply: the selected tests, the commands to run them, and gaps."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from librarian.features.test_selection.cases import find_cases
from librarian.features.test_selection.changes import Chosen, choose_for
from librarian.features.test_selection.choosing import OPAQUE, Choice
from librarian.features.test_selection.code import Code, is_under
from librarian.features.test_selection.commands import command_for
from librarian.features.test_selection.suites import Case, Suite
from librarian.model.confidence import absent
from librarian.model.entity import ID_SEPARATOR, short
from librarian.model.gap import Gap
from librarian.model.reply import Reply, Row, plain
from librarian.repositories import targets
from librarian.repositories.declarations import reads
from librarian.repositories.reading import FRAMEWORK_GAPS, GAP_SUBJECTS, Reading
from librarian.text import counted

_LONGEST_CHAIN = 5  # Ties that a reason spells out.
_UNMEASURED = absent("How often this misses a test is not measured here. Run the whole suite to be sure.")


@dataclass(frozen=True)
class Selection:
    tests: list[Row]  # The likeliest to fail first. `project` is a position in the next list.
    projects: list[Row]  # Each with the command that runs all of its selected tests.
    gaps: list[Gap]
    known: int  # Tests in the repository.
    total: int  # Of those selected. `tests` may be only the first.


@reads(
    *("entities", "imports", "resolutions", "inheritance", "dispatches", "call_rules", "shared_types", "file_edges"),
    *("app_entities", "app_edges", "entry_points", "sites", "cochange", "coverage_lines", "reports"),
)
def select_tests(
    reading: Reading, entities: Sequence[str], files: Sequence[str] = (), limit: int | None = None
) -> Selection:
    """`entities` are ids, where a file's id means its top level. `files` are changed as a whole, or are not code.

    Either may name what has been removed. `limit` cuts the rows, and never a command.
    """
    code = Code(reading.db)
    cases = find_cases(code)
    chosen = choose_for(code, cases, entities, files) if cases else Chosen()
    best: dict[Case, Choice] = {}
    for choice in sorted(chosen.choices, key=lambda each: (each.is_widened, each.cost, each.case.path, each.case.line)):
        best.setdefault(choice.case, choice)
    taken: dict[Suite, list[Case]] = defaultdict(list)
    for case in best:
        taken[case.suite].append(case)
    projects = [_project(suite, held, [case for case in cases if case.suite == suite]) for suite, held in taken.items()]
    gaps = list(_gaps(chosen, best, bool(cases)))
    numbers = {suite: number for number, suite in enumerate(taken)}
    rows = [_row(code, choice, numbers[case.suite]) for case, choice in islice(best.items(), limit)]
    return Selection(rows, projects, gaps, len(cases), len(best))


@reads(targets.in_graph, select_tests)
def select_for_targets(
    reading: Reading, asked: Sequence[str], within: str | None, limit: int | None = None
) -> Selection:
    """A target may also be a folder, or a file that is not parsed."""
    entities, files = list[str](), list[str]()
    for target in dict.fromkeys(asked):
        if (path := targets.known_path(reading, target)) and not within:
            files += [each for each in reading.snapshot.manifest.files if path in (each, ".") or is_under(each, path)]
            continue
        for row in targets.in_graph(reading, target, within):
            is_whole = row["kind"] == "heading" or (row["kind"] == "file" and not targets.line_in(target))
            (files if is_whole else entities).append(row["path"] if is_whole else row["id"])
    return select_tests(reading, entities, sorted(files), limit)


@reads("test_reach", gaps=FRAMEWORK_GAPS)
def selection_reply(reading: Reading, selection: Selection, extra: Row | None = None) -> Reply:
    return reading.reply(
        selection.tests,
        step="test_reach",
        total=selection.total,
        confidence=_UNMEASURED,
        gaps=[*selection.gaps, *reading.gaps(FRAMEWORK_GAPS)],
        extra={"projects": selection.projects, "known_tests": selection.known, **(extra or {})},
    )


@reads(select_for_targets, selection_reply)
def tests_of_targets(reading: Reading, asked: Sequence[str], within: str | None, limit: int) -> Reply:
    return selection_reply(reading, select_for_targets(reading, asked, within, limit))


def _project(suite: Suite, chosen: list[Case], every: list[Case]) -> Row:
    command = command_for(suite, chosen, every)
    return {
        "folder": suite.folder or ".",
        "runner": suite.runner,
        "command": command.line,
        "ids": command.ids,
        "selected": len(chosen),
        "runs": command.runs,
        "known": len(every),
    }


def _row(code: Code, choice: Choice, project: int) -> Row:
    case, links = choice.case, [step for step in (choice.step.chain() if choice.step else []) if step.tie]
    said = [_said(step.tie.verb, step.before.node) for step in links if step.tie and step.before]
    if len(said) > _LONGEST_CHAIN:
        said[2:-2] = [f"leads in {len(said) - 4} steps to code"]
    evidence = [plain(choice.evidence, sparse=True)] if choice.evidence else []
    for step in links:
        part = code.parts.get(step.node)
        line = (step.tie and step.tie.line) or (part.line if part else None)
        evidence.append(_span(step.node.partition(ID_SEPARATOR)[0], line or 1))
    return {
        "id": case.id,
        "entity": case.entity,
        "path": case.path,
        "line": case.line,
        "project": project,
        "of": choice.of,
        "reason": choice.reason or ", which ".join(said) or "is changed",
        "widened": choice.is_widened,
        "evidence": evidence or [_span(case.path, case.line)],
    }


def _said(verb: str, node: str) -> str:
    owner, _, word = node.partition(ID_SEPARATOR)[2].partition("#")[0].rpartition(".")
    is_bare = owner and verb in ("mentions the name of", "refers to")  # Only the member's own name was looked for.
    return f"has the word `{word}`, perhaps for {short(node)}" if is_bare else f"{verb} {short(node)}"


def _span(path: str, line: int) -> Row:
    return {"kind": "span", "path": path, "line": line, "end_line": line}


def _gaps(chosen: Chosen, best: dict[Case, Choice], has_tests: bool) -> Iterator[Gap]:
    def gap(subjects: Sequence[str], missing: str, action: str) -> Iterator[Gap]:
        if subjects:
            yield Gap("test_selection", "medium", tuple(dict.fromkeys(subjects))[:GAP_SUBJECTS], missing, action)

    measure = "librarian ingest FILE, with a coverage report that names each line's tests"
    if not has_tests:
        action = "Add tests, or give their paths under [roles] in librarian.toml"
        yield Gap("test_selection", "high", (), "No tests were found in the repository.", action)
    yield from gap(
        [choice.of for choice in best.values() if choice.is_widened and choice.reason != OPAQUE],
        "Which tests run this code is not known for certain, so the selection is widened.",
        measure,
    )
    yield from gap(
        [case.suite.folder or "." for case, choice in best.items() if choice.reason == OPAQUE],
        "Tests that work through a browser or a macro cannot be traced, so all of this project's are selected.",
        "Start with the first tests listed, whose names match best",
    )
    yield from gap(
        [case.path for case in best if case.suite.runner == "unknown"],
        "The runner of these tests is not known, so they are listed as files, with no command.",
        "Pass the files to your test runner",
    )
    for caveat in dict.fromkeys(case.suite.caveat for case in best if case.suite.caveat):
        paths = [case.path for case in best if case.suite.caveat == caveat]
        yield from gap(paths, caveat, "Check that the runner's output names them")
    if chosen.left_out:
        missing = f"{counted(chosen.left_out, 'more test')} may run this code, but the links are too weak to select."
        yield Gap("test_selection", "low", (), missing, f"Run the whole suite before a release, or {measure}")
    if chosen.is_coarse:
        missing = (
            "The change is too large to narrow down entity by entity, so every test that it can reach is selected."
        )
        yield Gap("test_selection", "low", (), missing, "Select tests for a smaller part of the change")
