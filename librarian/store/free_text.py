"""Masks secrets in ledger entries as they are read, since older masking rules may have missed some."""

from typing import Any

from librarian.digest import digest
from librarian.sources.secrets import mask

# The fields that hold what a person, a tool or a model wrote, in entries of every kind. Ids, paths and digests do not.
_FIELDS = frozenset(
    {"text", "question", "title", "body", "message", "summary", "statement", "quote", "problem", "notes", "passages"}
    | {"name", "suite", "route", "url"}
)
_EXCHANGED = ("request", "response")  # Only ever compared with a new prompt, or with what came of it.


def masked(body: dict[str, Any]) -> dict[str, Any]:
    shown = {name: value if name in _EXCHANGED else _masked(value, name in _FIELDS) for name, value in body.items()}
    if "key" in body and shown.get("question") != body.get("question"):  # A question's key is made of its words.
        shown["key"] = digest(body["key"])
    return shown


def _masked(value: Any, is_text: bool) -> Any:
    if isinstance(value, str):
        return mask(value).text if is_text and value else value
    if isinstance(value, dict):
        return {name: _masked(each, name in _FIELDS and not isinstance(each, list)) for name, each in value.items()}
    if isinstance(value, list) and value and not isinstance(value[0], int):
        return [_masked(each, is_text) for each in value]
    return value
