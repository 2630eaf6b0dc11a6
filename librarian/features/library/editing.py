"""Changes the text of `library.yaml` in place, so that comments, order and unknown fields stay byte for byte."""

import re
from collections.abc import Mapping
from typing import Any

from librarian.errors import BadInput
from librarian.sources import documents
from librarian.store.library_file.catalog import FILE, compose, entries_node, values_of

_BY_HAND = (
    f"{FILE} is written in a way that Librarian cannot change safely, such as with a shared anchor. Edit it by hand"
)
_PLAIN = ("id", "type", "status", "source", "added_at", "read_id")  # Checked values, which need no quotes.


def with_entry(text: str, values: Mapping[str, Any], is_unicode: bool = True) -> str:
    """The entry goes at the end of the list."""
    newline = "\r\n" if "\r\n" in text else "\r" if "\r" in text and "\n" not in text else "\n"
    pairs = [f"{name}: {value if name in _PLAIN else _spelled(value, is_unicode)}" for name, value in values.items()]
    root = compose(text, exact_places=True)
    listed = entries_node(root)

    def block(before: str, indent: int) -> str:
        lines = [f"{' ' * indent}{'  ' if number else '- '}{pair}" for number, pair in enumerate(pairs)]
        return _ended(before, newline) + newline.join([*lines, ""])

    if listed is None:
        changed = block(f"{_ended(text, newline)}entries:", 2)
    elif listed.id == "sequence" and listed.flow_style and (listed.value or root.flow_style):
        at = listed.value[-1].end_mark.index if listed.value else listed.end_mark.index - 1
        changed = f"{text[:at]}{', ' * bool(listed.value)}{{{', '.join(pairs)}}}{text[at:]}"
    elif listed.id == "sequence" and listed.value:
        at = _before_closing_comments(text, listed.end_mark.index)
        changed = block(text[:at], listed.start_mark.column) + text[at:]
    else:  # `entries: []`, or no value.
        rest = re.match(r"([^\r\n]*)(?:\r\n|\r|\n|\Z)(.*)", text[listed.end_mark.index :], re.S)
        assert rest
        changed = block(text[: listed.start_mark.index].rstrip(" ") + rest[1], 2) + rest[2]
    written = {name: value if isinstance(value, list) else str(value) for name, value in values.items()}
    before = documents.from_yaml(text)
    key = _entries_key(before)
    return _verified(changed, before | {key: [*(before[key] if listed and listed.id == "sequence" else []), written]})


def with_status(text: str, number: int, status: str) -> str:
    """`number` counts the entries from 0."""
    entry = entries_node(compose(text, exact_places=True)).value[number]
    (value, *others) = values_of(entry, "status") or [None]
    if value is None or others or value.id != "scalar":
        raise BadInput(f"The entry on line {entry.start_mark.line + 1} of {FILE} needs one status. Edit it by hand")
    quote = value.style if value.style in ("'", '"') else ""
    changed = f"{text[: value.start_mark.index]}{quote}{status}{quote}{text[value.end_mark.index :]}"
    expected = documents.from_yaml(text)
    entries = expected[_entries_key(expected)]
    entries[number] = {key: status if key.strip().lower() == "status" else old for key, old in entries[number].items()}
    return _verified(changed, expected)


def _entries_key(document: Mapping[str, Any]) -> str:
    return next((key for key in document if key.strip().lower() == "entries"), "entries")


def _verified(changed: str, expected: Mapping[str, Any]) -> str:
    try:
        compose(changed)
        if documents.from_yaml(changed) == expected:
            return changed
    except BadInput:
        pass
    raise BadInput(_BY_HAND)


def _spelled(value: Any, is_unicode: bool) -> str:
    import yaml

    if isinstance(value, list):
        return f"[{', '.join(_spelled(each, is_unicode) for each in value)}]"
    if isinstance(value, int):
        return str(value)
    return yaml.safe_dump(value, default_style='"', allow_unicode=is_unicode, width=float("inf")).rstrip("\n")


def _ended(text: str, newline: str) -> str:
    return text if text.endswith(("\n", "\r")) or text in ("", "\ufeff") else text + newline


def _before_closing_comments(text: str, end: int) -> int:
    """Blank lines and unindented comments after the last entry are about what follows."""
    lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text[:end])
    while not lines[-1].strip() or lines[-1].startswith("#"):
        lines.pop()
    return sum(map(len, lines))
