"""Where settings are defined, expanded and mentioned."""

import re
from collections.abc import Iterator
from typing import Any

from librarian.sources.declared.record import Declared
from librarian.sources.documents import MAX_NESTING, Lines, from_json, from_toml, from_yaml

MAX_KEYS = 2000  # Of one file. More is data, not settings.
_ASSIGNMENT = re.compile(r"^[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=[ \t]*(.*)", re.M)
_PROPERTY = re.compile(r"^[ \t]*(\w[\w.\[\]-]*)[ \t]*[=:][ \t]*(.*)", re.M)
_ENV = re.compile(r"^[ \t]*ENV[ \t]+((?:.*\\\n)*.*)", re.M)
_EXPANSION = re.compile(r"\$[{(]?([A-Z][A-Z0-9_]+)")
_COMMENT = re.compile(r"^[ \t]*+(?:#|//).*", re.M)
_PLACEHOLDER = re.compile(r"\$\{([A-Za-z_][\w.\[\]-]*+)(?:\}|:(?:([^{}\n]{0,200})\})?)")
_IN_COMPOSE = re.compile(r"(?<!\$)\$\{([A-Za-z_]\w*+)(?::?-([^{}\n]{0,200})\})?")
_EMBEDDED = re.compile(
    r"""(?:\bENV(?:\[|\.fetch[( ])["']|\benv\("|%env\((?:\w*+:){0,5})([A-Za-z_]\w*+)["')]"""
    r"""(?:(?:, ?|\) ?\{ ?|\] ?\|\| ?)("[^"\n]{0,200}"|'[^'\n]{0,200}'|\d+|true|false))?"""
)
_MENTION = re.compile(r"\b[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)+\b|(?<=`)(?:[A-Z]{3,}|[a-z]\w*+(?:\.[\w-]++)+)(?=[`=])")


def setting(line: int, category: str, operation: str, name: str, value: object = None) -> Declared:
    parts = {"default": [str(value)[:200]]} if value not in (None, "") else {}
    return Declared(line, "setting", category, operation, name, parts)


def example_dotenv(text: str) -> Iterator[Declared]:
    lines = Lines(text)
    for found in _ASSIGNMENT.finditer(text):
        value = found[2].partition(" #")[0].strip().strip("\"'")
        yield setting(lines.at(found.start()), "environment", "define", found[1], value)


def dotenv(text: str) -> Iterator[Declared]:
    """Any of its values may be a secret, so none is kept."""
    return (one._replace(parts={}) for one in example_dotenv(text))


def dockerfile(text: str) -> Iterator[Declared]:
    lines = Lines(text)
    for found in _ENV.finditer(text):
        for name in re.findall(r"(?<!\S)(\w+)=", found[1]) or found[1].split()[:1]:
            yield setting(lines.at(found.start()), "environment", "override", name)


def expansions(text: str) -> Iterator[Declared]:
    return _firsts(_EXPANSION, text, "read")


def placeholders(text: str) -> Iterator[tuple[int, str, str, str | None]]:
    """The offset, name, category and default of each `${name:default}`, also of one within another's default."""
    for found in _PLACEHOLDER.finditer(text):
        if not found[1].startswith("random."):
            yield found.start(), found[1], "environment" if found[1].isupper() else "key", found[2]


def spring_placeholders(text: str) -> Iterator[Declared]:
    lines = Lines(text := _COMMENT.sub("", text))
    return (setting(lines.at(at), category, "read", name, value) for at, name, category, value in placeholders(text))


def compose_placeholders(text: str) -> Iterator[Declared]:
    return _variables(_IN_COMPOSE, text)


def embedded_reads(text: str) -> Iterator[Declared]:
    """Ruby's `ENV` in YAML, and the `env()` of Prisma and Symfony."""
    return _variables(_EMBEDDED, text)


def _variables(pattern: re.Pattern[str], text: str) -> Iterator[Declared]:
    lines = Lines(text := _COMMENT.sub("", text))
    for found in pattern.finditer(text):
        yield setting(lines.at(found.start()), "environment", "read", found[1], (found[2] or "").strip("\"'"))


def mentions(text: str) -> Iterator[Declared]:
    return _firsts(_MENTION, text, "mention")


def helm_template(text: str) -> Iterator[Declared]:
    return (one._replace(category="key") for one in _firsts(re.compile(r"\.Values\.([\w.]*\w)"), text, "read"))


def _firsts(pattern: re.Pattern[str], text: str, operation: str) -> Iterator[Declared]:
    lines = Lines(text)
    firsts: dict[str, int] = {}
    for found in pattern.finditer(text):
        firsts.setdefault(found[pattern.groups], found.start())
    return (setting(lines.at(offset), "", operation, name) for name, offset in firsts.items())


def properties(text: str) -> Iterator[Declared]:
    lines = Lines(text)
    return (setting(lines.at(one.start()), "key", "define", one[1], one[2].strip()) for one in _PROPERTY.finditer(text))


def yaml(text: str) -> Iterator[Declared]:
    return _keys(from_yaml(text), Lines(text))


def toml(text: str) -> Iterator[Declared]:
    return _keys(from_toml(text), Lines(text))


def appsettings(text: str) -> Iterator[Declared]:
    return _keys(from_json(_COMMENT.sub("", text)), Lines(text), ":")


def _keys(document: dict[str, Any], lines: Lines, separator: str = ".") -> Iterator[Declared]:
    pending: list[tuple[tuple[str, ...], Any]] = [((key,), value) for key, value in document.items()]
    for count, (keys, value) in enumerate(pending):
        if count >= MAX_KEYS or len(keys) > MAX_NESTING:
            yield Declared(1, "unread", "settings", "", f"only its first {count:,} keys are read")
            return
        if isinstance(value, dict) and value:
            pending += [((*keys, key), inner) for key, inner in value.items()]
        else:
            line = getattr(keys[-1], "line", 0) or lines.of(*keys)
            yield setting(
                line, "key", "define", separator.join(keys), None if isinstance(value, list | dict) else value
            )
