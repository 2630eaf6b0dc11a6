"""`ingest`: imports reports, and says what each one added."""

from collections.abc import Sequence
from pathlib import Path

from librarian.engine.observation import Observation
from librarian.features.reports import importing
from librarian.features.reports.stored import Report
from librarian.model.confidence import deterministic
from librarian.model.defeater import Defeater
from librarian.model.reply import Reply
from librarian.repositories.declarations import reads, tables_of
from librarian.repositories.opening import Reader
from librarian.repositories.reading import GAP_SUBJECTS, Reading
from librarian.text import counted

_SHOWN_IN = {
    "coverage_lines": "test_coverage",
    "test_results": "release_readiness",
    "findings": "quality",
    "advisories": "security",
    "spans": "runtime_behavior",
    "profile_frames": "performance",
    "work_items": "project_planning",
}


@reads("reports")
def imported_reply(reading: Reading, outcomes: Sequence[tuple[Report, bool]]) -> Reply:
    rows, defeaters = [], []
    for report, is_new in outcomes:
        described = {"name": report.name, "format": report.format, "table": report.kind, "commit": report.commit}
        unmatched = {"unmatched": len(report.unmatched), "unmatched_paths": report.unmatched[:GAP_SUBJECTS]}
        rows.append(described | {"records": report.records, "is_new": is_new} | unmatched)
        if changed := report.changed(reading.snapshot.manifest.files):
            doubt = f"{counted(len(changed), 'file')} changed after it was written, such as {changed[0]}."
            advice = " If that is wrong, name its commit with --commit."
            defeaters.append(Defeater("file_changed", "high", report.name, doubt + advice))
    maps = dict.fromkeys(_SHOWN_IN[report.kind] for report, _ in outcomes)
    commands = [reading.command("map", name) for name in maps]
    return reading.reply(rows, step="reports", confidence=deterministic(), defeaters=defeaters, next=commands)


def ingest(reader: Reader, files: list[Path], commit: str | None) -> Reply:
    reader.verify()
    outcomes = importing.ingest(Observation(reader.repository), files, commit)
    reader.catch_up()
    with reader.reading(tables_of(imported_reply)) as reading:
        return imported_reply(reading, outcomes)
