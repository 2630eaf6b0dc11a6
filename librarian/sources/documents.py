"""Parses TOML, JSON, YAML, INI and XML into plain values. Any parse failure raises `Malformed`."""

import bisect
import json
import re
import tomllib
from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING, Any

from librarian.text import without_comments

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_NESTING = 100  # Written files stay under twenty.
MAX_YAML_VALUES = 1_000_000  # With aliases expanded. The largest file that is read holds fewer without them.
_JSON_EXTRAS = re.compile(r'("(?>(?:[^"\\\n]|\\.)*)"?)|//[^\n]*|/\*.*?(?:\*/|\Z)|,(?=\s*+[}\]])', re.S)
_WORD = re.compile(r"[\w@./+-]+")


class Malformed(ValueError):
    """Its message completes "The file cannot be read: ..."."""


class Placed(str):
    """A YAML scalar, with the line that it starts on."""

    line: int


def from_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise Malformed(f"it is not valid TOML ({error})") from error


def from_json(text: str) -> dict[str, Any]:
    """Comments and trailing commas are allowed, as several package managers allow them."""
    try:
        try:
            return table(json.loads(text))
        except json.JSONDecodeError:
            return table(json.loads(plain_json(text)))
    except (json.JSONDecodeError, RecursionError) as error:
        raise Malformed(f"it is not valid JSON ({error})") from error


def plain_json(text: str) -> str:
    """Without comments and trailing commas. Comments go first, as one may follow such a comma."""
    return without_comments(_JSON_EXTRAS, without_comments(_JSON_EXTRAS, text))


def from_ini(text: str) -> dict[str, dict[str, str]]:
    import configparser

    parser = configparser.RawConfigParser(strict=False, allow_no_value=False, inline_comment_prefixes=("#",))
    try:
        parser.read_string(text, "the file")
    except configparser.Error as error:
        raise Malformed(f"it is not valid INI ({' '.join(str(error).split())[:200]})") from error
    return {name: dict(parser[name]) for name in parser.sections()}


def from_xml(text: str) -> "Element":
    """Tags lose their namespaces."""
    from defusedxml import DefusedXmlException, ElementTree

    try:
        return without_namespaces(ElementTree.fromstring(text.lstrip()))
    except DefusedXmlException as error:
        raise Malformed("it declares XML entities, which are not expanded") from error
    except (ElementTree.ParseError, ValueError) as error:
        raise Malformed(f"it is not valid XML ({error})") from error


def without_namespaces(root: "Element") -> "Element":
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def from_yaml(text: str) -> dict[str, Any]:
    """The mappings of all its documents, merged. Every scalar is text, so `on` and `3.10` stay as written."""
    import yaml

    # Built from events, since PyYAML's composer recurses in C and has no limit on aliases.
    builder = _YamlBuilder()
    try:
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.ScalarEvent):
                scalar = Placed(event.value)
                scalar.line = event.start_mark.line + 1 if event.start_mark else 1
                builder.add(scalar, 1, event.anchor)
            elif isinstance(event, yaml.AliasEvent):
                builder.repeat(event.anchor)
            elif isinstance(event, yaml.CollectionStartEvent):
                builder.open(event.anchor)
            elif isinstance(event, yaml.CollectionEndEvent):
                builder.close(is_mapping=isinstance(event, yaml.MappingEndEvent))
    except yaml.YAMLError as error:
        raise Malformed(f"it is not valid YAML ({' '.join(str(error).split())[:200]})") from error
    return {key: value for document in builder.values for key, value in table(document).items()}


class _YamlBuilder:
    def __init__(self) -> None:
        self.values: list[Any] = []
        self._count = 0
        self._open: list[tuple[list[Any], int, str | None]] = []
        self._anchors: dict[str | None, tuple[Any, int]] = {}

    def add(self, value: Any, size: int, anchor: str | None) -> None:
        self.values.append(value)
        self._count += size
        if self._count > MAX_YAML_VALUES:
            raise Malformed(f"its aliases expand to more than {MAX_YAML_VALUES:,} values")
        if anchor:
            self._anchors[anchor] = (value, size)

    def repeat(self, anchor: str | None) -> None:
        if anchor not in self._anchors:
            raise Malformed(f"it uses the alias *{anchor} before defining it")
        self.add(*self._anchors[anchor], None)

    def open(self, anchor: str | None) -> None:
        if len(self._open) >= MAX_NESTING:
            raise Malformed(f"it is nested more than {MAX_NESTING} levels deep")
        self._open.append((self.values, self._count, anchor))
        self.values = []

    def close(self, is_mapping: bool) -> None:
        inner: Any = self.values
        if is_mapping:
            own = {key: value for key, value in zip(inner[::2], inner[1::2], strict=True) if isinstance(key, str)}
            inherited = [table(each) for each in reversed(several(own.pop("<<", None)))]
            inner = {key: value for mapping in (*inherited, own) for key, value in mapping.items()}
        size = self._count - self._open[-1][1] + 1
        self.values, self._count, anchor = self._open.pop()
        self.add(inner, size, anchor)


def at(value: Any, *keys: str) -> Any:
    """What nested tables hold under these keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def table(value: Any, *keys: str) -> dict[str, Any]:
    found = at(value, *keys)
    if found and not isinstance(found, dict):
        raise Malformed(f"{'.'.join(keys) or 'an entry'} should be a table of names and values")
    return found or {}


def several(value: Any, *keys: str) -> list[Any]:
    """A list as it is, and one value as a list of one."""
    found = at(value, *keys)
    return found if isinstance(found, list) else [found] if found else []


def strings(value: Any, *keys: str) -> list[str]:
    return [each for each in several(value, *keys) if isinstance(each, str)]


def string(value: Any, *keys: str) -> str:
    found = at(value, *keys)
    return found if isinstance(found, str) else ""


def storable(value: Any) -> Any:
    """Rows made of a document's strings, without the lone surrogates that its escapes can spell."""
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if isinstance(value, list | tuple):
        return list(map(storable, value)) if isinstance(value, list) else tuple(map(storable, value))
    return value


class Lines:
    """Finds the lines of things in a text whose parser keeps none."""

    def __init__(self, text: str) -> None:
        self._text = text

    def at(self, offset: int) -> int:
        return bisect.bisect_left(self._breaks, offset) + 1

    def of(self, *names: str) -> int:
        """The first line with the last name, searching on from each name before it. A missing name is passed over."""
        line = 1
        for name in names:
            for word in _WORD.findall(name.lower())[:1]:
                lines = self._words.get(word, [])
                after = bisect.bisect_left(lines, line)
                line = lines[after] if after < len(lines) else line
        return line

    def of_key(self, table: str, key: str) -> int:
        """In JSON, where a key's name may also be a word in the values before it."""
        start = max(0, self._text.find(f'"{table}"'))
        return self.at(max(start, self._text.find(f'"{key}":', start)))

    @cached_property
    def _breaks(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self._text)]

    @cached_property
    def _words(self) -> dict[str, list[int]]:
        words = defaultdict(list)
        for number, line in enumerate(self._text.lower().split("\n"), 1):
            if not line.lstrip().startswith(("#", "//")):
                for word in _WORD.findall(line):
                    for part in {word, *word.split(".")}:
                        words[part].append(number)
        return words
