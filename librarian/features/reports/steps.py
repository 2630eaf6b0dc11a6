"""Steps that turn imported reports into tables. With no report, each table is empty."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from posixpath import dirname
from typing import Any

from librarian.digest import digest
from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.features.reports.stored import REPORT, Record, Report, load_records, standing
from librarian.model.reply import Row
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.shipped import sql
from librarian.store.ledger import Ledger


def _import_configured(context: Context) -> None:
    if context.observed.report_files:
        from librarian.features.reports import importing  # Most builds need none of the readers.

        context.report_problems = importing.import_configured(context.observed)


@step(
    Stage.OBSERVE, Domain.TESTING, reads=("ledger",), sources=(Source.TREE, Source.LEDGER), prepare=_import_configured
)
def reports(context: Context) -> None:
    """The imported reports that no later one has replaced, and which of their files have changed since."""
    entries = context.db.tuples("SELECT id, body FROM ledger WHERE kind = $kind ORDER BY number", kind=REPORT)
    known = {report_id: Report(**json.loads(body)) for report_id, body in entries}
    hashes = context.observed.tree.content_hashes()
    rows: list[tuple[Any, ...]] = []
    for report_id, scopes in standing(known, context.observed.repository.name).items():
        report = known[report_id]
        # No later report can replace what this one says of a file that is gone.
        if (
            not (scopes := [scope for scope in scopes if scope in hashes or scope not in report.files])
            and report.records
        ):
            continue
        described = (report.name, report.kind, report.format, report.commit, report.records)
        rows.append((report_id, *described, scopes, report.unmatched, report.changed(hashes), None))
    rows += [
        (name, name, None, None, None, 0, [], [], [], problem) for name, problem in context.report_problems.items()
    ]
    context.db.replace("reports", rows)


@step(Stage.EXTRACT, Domain.TESTING, reads=("reports",))
def coverage_lines(context: Context) -> None:
    """Each line that a coverage report measured. A line is covered if any current report says so."""
    of_file: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    for report in _standing(context, "coverage_lines"):
        changed = set(report["changed"])
        for path in report["scopes"]:
            of_file[path].append((report["id"], path in changed))
    # Line numbers of two versions of a file cannot be mixed.
    used = {path: [each for each in found if not each[1]] or found[:1] for path, found in of_file.items()}

    def rows(paths: list[str]) -> Iterator[tuple[Any, ...]]:
        records: dict[tuple[str, str], list[Record]] = defaultdict(list)
        for report_id in {report_id for path in paths for report_id, _ in used[path]}:
            for record in load_records(Ledger(context.observed.repository), report_id):
                records[report_id, record["path"]].append(record)
        for path in paths:
            measured = [(report_id, record) for report_id, _ in used[path] for record in records[report_id, path]]
            yield from ((path, *line, used[path][0][1]) for line in _merged_lines(measured))

    context.db.replace_parts("coverage_lines", "path", {path: digest(used[path]) for path in used}, rows)


def _merged_lines(measured: list[tuple[str, Record]]) -> Iterator[tuple[int, bool, list[str], str]]:
    verdicts: dict[int, tuple[bool, str]] = {}
    tests: dict[int, set[str]] = defaultdict(set)
    for key in ("missed", "covered"):
        for report_id, record in reversed(measured):
            verdicts |= dict.fromkeys(record[key], (key == "covered", report_id))
    for _, record in measured:
        for test, lines in record["tests"].items():
            for line in lines:
                tests[line].add(test)
    for line, (is_covered, report_id) in verdicts.items():
        yield line, is_covered, sorted(tests.get(line, ())), report_id


@step(Stage.EXTRACT, Domain.TESTING, reads=("reports", "entities", "files"))
def test_results(context: Context) -> None:
    """Each test case in a JUnit report, with its outcome and its test function."""
    named: dict[str, list[tuple[str, str]]] = defaultdict(list)
    if _standing(context, "test_results"):
        for name, entity, path in context.db.tuples(sql("queries/reports/test_functions")):
            named[name].append((entity, path))

    def linked(record: Record) -> Record:
        # Without parameters, or a subtest's name.
        candidates = named.get(re.split(r"[\[(/]", record["name"])[0], [])
        entity, path = _test_function(record, candidates) or (None, record["path"])
        return record | {"entity": entity, "path": path}

    _write(context, "test_results", linked, digest(named))


def _test_function(record: Record, candidates: list[tuple[str, str]]) -> tuple[str, str] | None:
    suite = record["suite"]
    if record["path"]:
        candidates = [each for each in candidates if each[1] == record["path"]]
    else:  # Go names the package.
        candidates = [each for each in candidates if f"/{suite}".endswith(f"/{dirname(each[1])}".rstrip("/"))]
        deepest = max((len(dirname(path)) for _, path in candidates), default=0)
        candidates = [each for each in candidates if len(dirname(each[1])) == deepest]
    if len(candidates) > 1:
        owner = re.split(r"[.$]", suite)[-1]
        in_class = [each for each in candidates if re.split(r"::|\.", each[0])[-2] == owner]
        candidates = in_class or [each for each in candidates if "." not in each[0].removeprefix(each[1])]
    return candidates[0] if len(candidates) == 1 else None


@step(Stage.EXTRACT, Domain.QUALITY, reads=("reports",))
def findings(context: Context) -> None:
    """Linter and scanner findings from imported SARIF reports, excluding suppressed ones."""
    _write(context, "findings")


@step(Stage.EXTRACT, Domain.RISK, reads=("reports",))
def advisories(context: Context) -> None:
    """Known vulnerabilities of the packages in use, from osv-scanner."""
    _write(context, "advisories")


@step(Stage.EXTRACT, Domain.SEMANTICS, reads=("reports",))
def spans(context: Context) -> None:
    """The spans of imported traces."""
    _write(context, "spans")


@step(Stage.EXTRACT, Domain.QUALITY, reads=("reports",))
def profile_frames(context: Context) -> None:
    """Each function's share of each imported profile."""
    _write(context, "profile_frames")


@step(Stage.EXTRACT, Domain.TRIBAL, reads=("reports",))
def work_items(context: Context) -> None:
    """Imported issues and pull requests, each in its latest imported state."""

    def dated(record: Record) -> Record:
        return record | {
            key: record[key] and datetime.fromisoformat(record[key]) for key in ("created_at", "closed_at")
        }

    _write(context, "work_items", dated)


def _standing(context: Context, kind: str) -> list[Row]:
    return context.db.rows("SELECT * FROM reports WHERE kind = $kind ORDER BY name, id", kind=kind)


def _write(context: Context, table: str, complete: Callable[[Record], Record] = dict, inputs: str = "") -> None:
    """A record's fields fill the columns of the same names. `inputs` is a digest of all else that `complete` reads."""
    found = {report["id"]: report for report in _standing(context, table)}

    def rows(report_ids: list[str]) -> Iterator[list[Any]]:
        columns = list(context.db.columns(table))
        for report in map(found.__getitem__, report_ids):
            scopes, changed = set(report["scopes"]), set(report["changed"])
            for stored in load_records(Ledger(context.observed.repository), report["id"]):
                if stored["scope"] in scopes:
                    row = complete(stored)
                    path, name = row.get("path"), report["name"]
                    doubt = {"kind": "file_changed", "severity": "high", "subject": path}
                    row |= {
                        "report": report["id"],
                        "evidence": [{"kind": "record", "ref": name, "path": path, "line": path and row.get("line")}],
                        "defeaters": [doubt | {"description": f"Changed since {name} was written."}]
                        * (path in changed),
                    }
                    yield [row[column] for column in columns]

    context.db.replace_parts(table, "report", {key: digest(report, inputs) for key, report in found.items()}, rows)
