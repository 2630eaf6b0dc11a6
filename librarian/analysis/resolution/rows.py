"""A file's resolution as rows of the `resolutions` table."""

from collections.abc import Iterator
from typing import NamedTuple

from librarian.analysis.resolution.resolver import Resolution
from librarian.analysis.resolution.rules import OUTSIDE


class Row(NamedTuple):
    path: str
    source: str
    kind: str
    name: str | None
    target: str | None
    rule: str | None
    type: str | None
    lines: tuple[int, ...]


def rows_of(path: str, resolution: Resolution) -> Iterator[Row]:
    for call in resolution.calls:
        yield Row(path, call.source, "call", call.name, call.target, call.rule, call.receiver, call.lines)
    for use in resolution.references:
        yield Row(path, use.source, use.kind, None, use.target, None, None, use.lines)
    modules: dict[tuple[str, str | None, str], dict[int, None]] = {}
    for one in resolution.imports:
        modules.setdefault((one.module, one.target_path, one.status), {})[one.line] = None
    for key, lines in modules.items():
        yield Row(path, path, "module", *key, None, tuple(lines))
    for heir in resolution.inheritance:
        yield Row(
            path, heir.source, heir.kind, heir.name, heir.target, None if heir.target else OUTSIDE, heir.owner, ()
        )
