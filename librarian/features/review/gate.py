"""`check`: whether a change, or planned work on some targets, can proceed without review."""

from collections import Counter
from collections.abc import Iterator, Sequence

from librarian.digest import digest
from librarian.engine.observation import Observation
from librarian.features.feedback.outcomes import record_check
from librarian.features.impact.impact import resolve_targets
from librarian.features.review import axes, reviewers
from librarian.features.review.advice import pack_for
from librarian.features.review.broken import broken
from librarian.features.review.changes.change import GOVERNING_FILES
from librarian.features.review.comparison import BREACHES, Comparison
from librarian.features.review.findings import RULES, Finding, in_order
from librarian.features.review.forgotten import forgotten
from librarian.features.review.judging.change import Judgement
from librarian.features.review.judging.dialects import FAULTS
from librarian.features.review.public import PublicApi
from librarian.features.review.testing import tests_for
from librarian.features.test_selection.answer import Selection, select_for_targets
from librarian.languages.facts import FUNCTION_KINDS
from librarian.model.confidence import absent
from librarian.model.defeater import Defeater
from librarian.model.entity import ID_SEPARATOR
from librarian.model.gap import Gap
from librarian.model.reply import Reply, Row
from librarian.repositories.declarations import reads
from librarian.repositories.reading import Reading
from librarian.settings import Gate
from librarian.shipped import sql
from librarian.store.ledger import Ledger

_BY_RULES = absent("A verdict follows from rules. How often it is right has not been measured on this repository.")
_BLOCKING_POLICIES = ("forbid_dependency", "licenses")  # The others rest on a guess, or ask for a person.
_OF_CONTRACT = ("broken-reference", "public-api", *FAULTS)


@reads(
    broken,
    forgotten,
    tests_for,
    reviewers.of_change,
    "test_reach",
    "coverage_lines",
    also=lambda change: BREACHES if change.settings.policy else (),
)
def check_change(comparison: Comparison, limit: int) -> Reply:
    reading, gate, api = comparison.reading, comparison.change.settings.gate, PublicApi(comparison)
    breaches = list(_new_breaches(comparison))
    judged = Judgement(comparison)
    findings = [*broken(comparison, judged), *api.findings, *map(_policy, breaches), *forgotten(comparison, api)]
    findings += [
        Finding("review", "rules", path, None, "This edits review rules. The new rules apply only to later changes.")
        for path in GOVERNING_FILES
        if path in comparison.touched
    ]
    changes = comparison.own_entities
    functions = [
        one.new.id
        for one in changes
        if one.new and one.how in ("body", "signature", "default") and one.new.definition.kind in FUNCTION_KINDS
        if not comparison.only_follows_renames(one)
    ]
    measured = [
        axes.evidence(reading, functions, gate),
        axes.freshness(reading),
        axes.contract_of_change(
            sum(one.rule in _OF_CONTRACT for one in findings),
            any(one.how not in ("added", "body", "annotation") for one in changes),
            is_traced=not comparison.untraced,
            unchecked=[f"{one.path}: {one.reason}" for one in judged.unjudged],
        ),
    ]
    # The contract's failures are findings already.
    findings += [one.finding() for one in measured[:2] if one.status == "fail"]
    again = reading.command("impact", *comparison.change.span.options, "--tests")
    return _decided(
        reading,
        gate,
        findings,
        measured,
        reviewers.of_change(comparison),
        comparison.change.state,
        limit,
        comparison.gaps(),
        [],
        comparison.described()
        | {"policies": breaches, "unchecked": [one._asdict() for one in judged.unjudged[:limit]]}
        | _tests(tests_for(comparison, limit), again),
    )


@reads(
    select_for_targets,
    reviewers.of_paths,
    *BREACHES,
    *("contract", "call_edges", "test_reach", "coverage_lines", "file_roles"),
    gaps=("history", "language", "parsing"),
)
def check_targets(reading: Reading, asked: Sequence[str], within: str | None, limit: int) -> Reply:
    """Before any edit: is enough known of these to change them safely?"""
    roots, doubts = resolve_targets(reading, asked, within)
    gate, paths = Observation(reading.repository).project.gate, sorted({root["path"] for root in roots})
    functions = reading.db.column(sql("queries/review/functions_in"), ids=[root["id"] for root in roots])
    measured = [
        axes.evidence(reading, functions, gate),
        axes.freshness(reading),
        axes.contract_of_targets(reading, functions, gate),
    ]
    findings = [one.finding() for one in measured if one.status == "fail"]
    standing = [row for row in reading.db.rows(sql("queries/review/breaches")) if row["path"] in paths]
    findings += [
        Finding("note", "policy", row["path"], row["line"], f"Already broken: {_said(row)}") for row in standing
    ]
    for path, line, description in reading.db.tuples(sql("queries/review/problems_in"), paths=paths):
        findings.append(Finding("review", "syntax", path, line, f"It does not parse here: {description}."))
    query = "SELECT path FROM files WHERE role = 'generated' AND list_contains($paths::VARCHAR[], path) ORDER BY path"
    for path in reading.db.column(query, paths=paths):
        findings.append(Finding("review", "generated", path, None, "It is generated. Change its source instead."))
    again = reading.command("impact", *(root["id"] for root in roots), "--tests")
    fields = ("id", "name", "kind", "path", "line", "end_line")
    return _decided(
        reading,
        gate,
        findings,
        measured,
        reviewers.of_paths(reading, paths),
        digest([root["id"] for root in roots], [reading.snapshot.manifest.files[path] for path in paths]),
        limit,
        [*reading.gaps(["history"])[:1], *reading.gaps(["language", "parsing"], about=paths)],
        doubts,
        {"definitions": [{key: root[key] for key in fields} for root in roots], "policies": []}
        | _tests(select_for_targets(reading, asked, within, limit), again),
    )


def _decided(
    reading: Reading,
    gate: Gate,
    findings: list[Finding],
    measured: list[axes.Axis],
    people: reviewers.Reviewers,
    state: str,
    limit: int,
    gaps: list[Gap],
    doubts: list[Defeater],
    extra: Row,
) -> Reply:
    evidence, freshness, contract = measured
    ownership = axes.ownership(people, is_escalated=any(one.level != "note" for one in findings))
    six = [evidence, freshness, ownership, contract, axes.retrieval(reading, gate), axes.fidelity()]
    six = [one.under(gate) for one in six] if people.declared else six
    required = [one.finding() for one in six if one.applies and one.name in gate.require and one.status != "pass"]
    findings = in_order([*findings, *required])
    verdict = findings[0].level if findings and findings[0].level != "note" else "proceed"
    counts = Counter(one.rule for one in findings if one.level != "note")
    reasons = [
        f"{RULES[rule]}{f' ({count:,} places)' if count > 1 else ''}."
        for rule, count in counts.items()
        if rule != "axis"
    ]
    decided = {
        "id": record_check(Ledger(reading.repository), verdict, people.declared, state),
        "verdict": verdict,
        "reasons": [*reasons, *(one.message for one in findings if one.rule == "axis")],
        "axes": [one.row() for one in six],
    }
    changed = [file["path"] for file in extra["files"]] if "files" in extra else None
    about = [root["id"] for root in extra.get("definitions", ())] or changed or []
    target = about if len(about) == 1 and about[0].partition(ID_SEPARATOR)[0] in _indexed(reading) else []
    return reading.reply(
        [one.row() for one in _fair_share(findings, limit)],
        step="resolutions",
        total=len(findings),
        confidence=_BY_RULES,
        defeaters=doubts,
        gaps=gaps,
        next=[] if extra.get("empty") else [reading.command("method", pack_for(findings, evidence, changed), *target)],
        extra=decided | people.described() | extra,
    )


def _indexed(reading: Reading) -> set[str]:
    return set(reading.db.column("SELECT path FROM files WHERE skipped IS NULL"))


def _tests(selection: Selection, command: str) -> Row:
    return {"tests": selection.tests, "projects": selection.projects, "tests_command": command}


def _fair_share(findings: list[Finding], limit: int) -> list[Finding]:
    """Where the list is cut, each kind keeps its first ones, and repeats within a file go first."""
    kinds, said, turns = Counter[tuple[str, str]](), set[tuple[str | None, str]](), []
    for at, one in enumerate(findings):
        is_repeat = (one.path, one.message) in said
        turns.append((is_repeat, kinds[one.level, one.rule], at))
        kinds[one.level, one.rule] += not is_repeat
        said.add((one.path, one.message))
    return [findings[at] for at in sorted(at for *_, at in sorted(turns)[:limit])]


def _new_breaches(comparison: Comparison) -> Iterator[Row]:
    """Of the base's policies. One that only moves, with its line or its file, is not new."""
    if not comparison.change.settings.policy or not comparison.change.files:
        return
    now = comparison.reading.db.rows(sql("queries/review/breaches"))
    moved = {one.old.path: one.path for one in comparison.change.files if one.old and one.status == "renamed"}
    before = Counter(_identity(row, moved) for row in (comparison.old_breaches() if now else ()))
    for row in now:
        before[_identity(row, {})] -= 1
        if before[_identity(row, {})] < 0:
            yield row


def _identity(breach: Row, moved: dict[str, str]) -> tuple[object, ...]:
    path = breach["subject"].partition(ID_SEPARATOR)[0]
    other = moved.get(breach["other"], breach["other"]) if breach["kind"] == "forbid_dependency" else None
    is_of_file = breach["kind"] in ("require_owner", "require_tests")
    return breach["policy"], moved.get(path, path), other or is_of_file or breach["detail"]


def _policy(breach: Row) -> Finding:
    is_sure = breach["kind"] in _BLOCKING_POLICIES
    return Finding("block" if is_sure else "review", "policy", breach["path"], breach["line"], _said(breach))


def _said(breach: Row) -> str:
    return f"{breach['policy']}: {breach['detail']}"
