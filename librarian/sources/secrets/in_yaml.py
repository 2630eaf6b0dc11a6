"""Finds named values in YAML, from PyYAML's events."""

from dataclasses import dataclass

import yaml

from librarian.regex import lazy
from librarian.sources.documents import MAX_NESTING
from librarian.sources.secrets.fields import Field, Table, one_byte_each
from librarian.sources.secrets.in_text import Style, fields_in_string, fields_in_text, lines_in
from librarian.sources.secrets.names import may_name_a_secret
from librarian.sources.secrets.values import Grade

_PROPERTIES = lazy(r"(?:[&!]\S*\s+)*")  # An anchor and a tag.
_COMMENT = lazy(r"#[ \t]?(.*)")


@dataclass
class _Open:
    table: Table
    is_mapping: bool
    key: str | None = None


def fields_in_yaml(text: str) -> list[Field]:
    """A template, or a file with a mistake in it, is read as text."""
    own: list[tuple[Table, Field]] = []
    inner: list[Field] = []
    opened, position = [_Open(Table(), is_mapping=False)], 0
    try:
        for event in yaml.parse(one_byte_each(text), getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            top = opened[-1]
            if isinstance(event, yaml.CollectionEndEvent):
                opened.pop()
            if not isinstance(event, yaml.NodeEvent):
                continue
            is_key, name = top.is_mapping and top.key is None, top.key or ""
            top.key = (event.value if isinstance(event, yaml.ScalarEvent) else "") if is_key else None
            if isinstance(event, yaml.CollectionStartEvent):
                if len(opened) > MAX_NESTING:
                    raise yaml.YAMLError
                opened.append(_Open(Table(name, top.table), isinstance(event, yaml.MappingStartEvent)))
            elif isinstance(event, yaml.ScalarEvent):
                start, end = _content(text, event)
                inner += _commented(text, position, start)
                position = end
                if is_key or (event.tag or "").startswith("!"):  # As `!Ref Name` and `!secret name`, it refers.
                    continue
                top.table.note(name, event.value)
                spans = lines_in(text, start, end) if event.style == "|" or "\n" in text[start:end] else [(start, end)]
                least = Grade.WORDS if top.is_mapping else Grade.RANDOM
                own += [(top.table, Field(name or top.table.name, *span, least, is_setting=True)) for span in spans]
                inner += fields_in_string(text[start:end], start)
    except yaml.YAMLError:
        return fields_in_text(text, Style.LINES)
    return [*(table.named(each) for table, each in own), *inner, *_commented(text, position, len(text))]


def _content(text: str, event: yaml.ScalarEvent) -> tuple[int, int]:
    assert event.start_mark and event.end_mark
    start, end = event.start_mark.index, event.end_mark.index
    if (event.anchor or event.tag) and (found := _PROPERTIES.match(text, start, end)):
        start = found.end()
    if event.style in ("|", ">"):
        start = max(start, text.find("\n", start, end))
    return (start + 1, end - 1) if event.style in ("'", '"') else (start, end)


def _commented(text: str, start: int, end: int) -> list[Field]:
    comments = (each for each in _COMMENT.finditer(text, start, end) if may_name_a_secret(each[1]))
    return [found for each in comments for found in fields_in_text(each[1], Style.PROSE, each.start(1))]
