"""Reads `library.yaml`. Every value is taken as it is spelled, so an ISBN keeps its leading zero."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from librarian.errors import BadInput
from librarian.sources import documents
from librarian.sources.secrets import mask
from librarian.sources.tree import SETTINGS_FILE_BYTES, read_settings_file
from librarian.store.library_file import fields
from librarian.text import decode

FILE = "library.yaml"
_REQUIRED = ("id", "title", "type", "status", "source", "added_at")
_ESSENTIAL = ("id", "title", "status", "source", "location")  # With a fault in one of these, an entry is not used.
_MOST_CHARACTERS = 2 * SETTINGS_FILE_BYTES  # With aliases spelled out. Every query reads them all.
READERS: dict[str, Callable[[str], Any]] = {
    "id": fields.entry_id,
    "type": partial(fields.one_of, allowed=fields.TYPES),
    "status": partial(fields.one_of, allowed=fields.STATUSES),
    "source": partial(fields.one_of, allowed=fields.SOURCES),
    "isbn": fields.isbn,
    "read_id": fields.read_id,
    "added_at": fields.day,
    "priority": fields.priority,
    **dict.fromkeys(("title", "author", "location", "notes", "evidence_tier"), str),
}


class Problem(NamedTuple):
    entry: str  # Its id as written, or else its place in the list.
    field: str
    description: str
    line: int

    def __str__(self) -> str:
        return f"{self.entry}: {self.field} {self.description}"


@dataclass(frozen=True)
class Entry:
    id: str
    title: str | None = None
    author: str | None = None
    isbn: str | None = None
    type: str | None = None
    status: str | None = None
    scope: tuple[str, ...] = ()
    read_id: str | None = None
    source: str | None = None
    location: str | None = None
    priority: int | None = None
    evidence_tier: str | None = None
    added_at: date | None = None
    notes: str | None = None
    line: int = 0
    problems: tuple[Problem, ...] = ()

    @property
    def is_usable(self) -> bool:
        return not any(problem.field in _ESSENTIAL for problem in self.problems)

    @property
    def is_active(self) -> bool:
        return self.is_usable and self.status == "active"


@dataclass(frozen=True)
class Catalog:
    entries: list[Entry] = field(default_factory=list)
    problem: str | None = None  # Why the file as a whole cannot be read. It then has no entries.

    @property
    def active(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_active]


def read_catalog(root: Path) -> Catalog:
    try:
        data = read_settings_file(root, FILE)
        return Catalog(parse(decode(data)) if data else [])
    except (BadInput, OSError) as error:
        return Catalog(problem=str(error))


def parse(text: str) -> list[Entry]:
    listed = entries_node(compose(text))
    items = listed.value if listed is not None and listed.id == "sequence" else []
    if len(items) > fields.MOST_ENTRIES:
        raise BadInput(f"{FILE} cannot be read: it has over {fields.MOST_ENTRIES:,} entries")
    if items and _characters(listed, {}) > _MOST_CHARACTERS:
        raise BadInput(f"{FILE} cannot be read: its aliases expand to over {_MOST_CHARACTERS:,} characters")
    return _compared([_entry(node, number) for number, node in enumerate(items, 1)])


def compose(text: str, exact_places: bool = False) -> Any:
    """The document's nodes. Only the slower loader counts places in characters."""
    import yaml

    try:
        documents.from_yaml(text)  # Refuses deep nesting and exploding aliases, which the composer would follow.
        return yaml.compose(text, yaml.SafeLoader if exact_places else getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except documents.Malformed as error:
        cause = str(error).replace("an entry should be a table of names and values", "it should start with `entries:`")
        raise BadInput(f"{FILE} cannot be read: {cause}") from error
    except yaml.YAMLError as error:
        raise BadInput(f"{FILE} cannot be read: {' '.join(str(error).split())[:200]}") from error


def entries_node(root: Any) -> Any:
    found = values_of(root, "entries") if root is not None and root.id == "mapping" else []
    if len(found) > 1 or (found and found[0].id != "sequence" and not _is_empty(found[0])):
        raise BadInput(f"{FILE} cannot be read: it should have one `entries`, and that should be a list")
    if not found and root is not None and not _is_empty(root) and any(v.id == "sequence" for _, v in root.value):
        raise BadInput(f"{FILE} cannot be read: its list should be under `entries`")
    return found[0] if found else None


def values_of(mapping: Any, name: str) -> list[Any]:
    """Those under a key, however it is capitalised, or else what `<<` brings in."""
    keyed = [(key.value.strip().lower(), value) for key, value in mapping.value if key.id == "scalar"]
    merged = [
        each for key, value in keyed if key == "<<" for each in (value.value if value.id == "sequence" else [value])
    ]
    inherited = (found for each in merged if each.id == "mapping" and (found := values_of(each, name)))
    return [value for key, value in keyed if key == name] or next(inherited, [])


def _characters(node: Any, known: dict[int, int]) -> int:
    if node.id == "scalar":
        return len(node.value) + 1
    if id(node) not in known:
        parts = node.value if node.id == "sequence" else [part for pair in node.value for part in pair]
        known[id(node)] = 1 + sum(_characters(part, known) for part in parts)
    return known[id(node)]


def _is_empty(node: Any) -> bool:
    return bool(node.id == "scalar" and (node.tag.endswith(":null") or not node.value.strip()))


def _text(node: Any) -> str:
    return str(documents.storable(mask(node.value.strip()).text))


def _entry(node: Any, number: int) -> Entry:
    line, label = node.start_mark.line + 1, f"entry {number}"
    if node.id != "mapping":
        return Entry(label, line=line, problems=(Problem(label, "id", "is missing: the entry has no fields", line),))
    label = next(
        (_text(each)[:40] for each in values_of(node, "id") if each.id == "scalar" and not _is_empty(each)), label
    )
    values: dict[str, Any] = {"id": label}
    problems = []
    for name, reader in (READERS | {"scope": str}).items():
        given = [each for each in values_of(node, name) if not _is_empty(each)]
        try:
            if given:
                values[name] = _scope(given) if name == "scope" else reader(_only(given))
            elif name in _REQUIRED:
                raise ValueError("is missing")
        except ValueError as error:
            problems.append(Problem(label, name, str(error), given[0].start_mark.line + 1 if given else line))
    return Entry(**values, line=line, problems=tuple(problems))


def _only(given: list[Any]) -> str:
    if any(each.id != "scalar" for each in given):
        raise ValueError("should be one value, not a list or a table")
    if len({_text(each).lower() for each in given}) > 1:
        raise ValueError("is ambiguous: it is given twice")
    return _text(given[0])


def _scope(given: list[Any]) -> tuple[str, ...]:
    topics = [topic for each in given for topic in (each.value if each.id == "sequence" else [each])]
    if any(topic.id != "scalar" for topic in topics):
        raise ValueError("should be a list of topics")
    return tuple(
        part.strip() for topic in topics if not _is_empty(topic) for part in _text(topic).split(",") if part.strip()
    )


def _compared(entries: list[Entry]) -> list[Entry]:
    """Adds the faults that show only beside other entries."""
    counts, by_isbn, compared = Counter(entry.id for entry in entries), dict[str, str](), []
    for entry in entries:
        found = []
        if counts[entry.id] > 1:
            found.append(Problem(entry.id, "id", f"is ambiguous: {counts[entry.id]} entries have it", entry.line))
        if entry.isbn and entry.status == "active" and by_isbn.setdefault(entry.isbn, entry.id) != entry.id:
            found.append(Problem(entry.id, "isbn", f"is also that of {by_isbn[entry.isbn]}", entry.line))
        compared.append(replace(entry, problems=(*entry.problems, *found)))
    return compared
