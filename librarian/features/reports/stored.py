"""Stores imported reports in the ledger, and finds those that no later report has replaced."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from librarian.languages.catalog import is_code_path
from librarian.store.ledger import BULK, Ledger

REPORT = "report"
OF_ALL_CODE = ("test_results", "findings")  # A change to any code file can change what these would say.

Record = dict[str, Any]


@dataclass(frozen=True)
class Report:
    """The body of a `report` entry. Its records can run to megabytes, so they are an entry of their own."""

    name: str
    kind: str
    format: str
    content: str  # A digest of its text.
    commit: str | None
    checkout: str  # Where it was imported. Worktrees share a ledger.
    records: int
    records_entry: str
    scopes: list[str]  # What it speaks for: files, suites, tools, services or items.
    files: dict[str, str]  # The content hash of each file as the report saw it, or "" if that is not known.
    unmatched: list[str]
    follows: str | None  # The last report of this name. With it, going back to an earlier text is a new entry.

    def changed(self, hashes: Mapping[str, str]) -> list[str]:
        watched = {*self.files, *(filter(is_code_path, hashes) if self.kind in OF_ALL_CODE else ())}
        return sorted(path for path in watched if self.files.get(path) != hashes.get(path))


def imported(ledger: Ledger) -> dict[str, Report]:
    """By id, oldest first."""
    return {entry.id: Report(**entry.body) for entry in ledger.entries(kind=REPORT)}


def standing(reports: Mapping[str, Report], checkout: str) -> dict[str, list[str]]:
    """The scopes on which each report stands, leaving out those that stand on none.

    On each scope the newest report stands. So do others of its commit under other names, such as the shards of a run.
    A checkout's own reports count as newer than those of other worktrees.
    """
    winners: dict[tuple[str, str], list[Report]] = {}
    scopes: dict[str, list[str]] = {}
    oldest_first = sorted(reports.items(), key=lambda item: item[1].checkout == checkout)
    for report_id, report in reversed(oldest_first):
        for scope in report.scopes:
            later = winners.setdefault((report.kind, scope), [])
            if all(_adds_to(report, other) for other in later):
                later.append(report)
                scopes.setdefault(report_id, []).append(scope)
    return scopes


def _adds_to(report: Report, later: Report) -> bool:
    is_other = report.name != later.name and report.content != later.content
    return is_other and report.commit == later.commit and report.kind != "work_items"


def store_records(ledger: Ledger, name: str, records: list[Record]) -> str:
    return ledger.record(BULK, name, {"records": records})


def load_records(ledger: Ledger, report_id: str) -> list[Record]:
    records: list[Record] = ledger.body(ledger.body(report_id)["records_entry"])["records"]
    return records
