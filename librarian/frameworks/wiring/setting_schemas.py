"""Settings that are the keys of a schema that the environment is checked against."""

import re
from collections.abc import Iterable, Iterator

from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.setting_places import VARIABLE, Place, fields_of, initial, text_of
from librarian.frameworks.wiring.setting_reads import is_environment
from librarian.frameworks.wiring.strings import Held
from librarian.languages.patterns import values as v
from librarian.sources.documents import Lines

_MAX_VALUES = 20_000  # Looked at in one search for records.
_KEY = re.compile(r"""\b([A-Z][A-Z0-9_]++)["']?\s?:""")
_COPIES = ("assign", "merge", "extend", "defaults", "dict", "log")  # They take the environment, and check nothing.


def schemas(project: Project) -> Iterator[Place]:
    """Of a call that is known to take one, or of any call that is handed the whole environment."""
    strings = project.strings
    given = [held for site in project.sites("settings_schema") for held in strings.part(site, "schema")]
    for path in dict.fromkeys(site.path for site in project.sites("whole_environment") if site.category == "given"):
        for call in strings.written(path).calls:
            if call.name not in _COPIES and any(map(is_environment, call.positional)):
                given += [Held(one, path) for one in (call.holder, *call.positional) if one is not None]
    for held in _within(project, given):
        if isinstance(held.value, v.Record):
            yield from _keys(project, held, held.value)
        elif isinstance(held.value, v.Name):
            yield from _class_fields(project, held.path, held.value)


def _is_rule(value: v.Value) -> bool:
    """A rule that has a name, as against the value of a variable."""
    return isinstance(value, v.Name) and not (value.holder and is_environment(value.holder))


def _within(project: Project, values: list[Held]) -> Iterator[Held]:
    """The values and all that they are made of, but not what stands under the name of a setting."""
    pending, seen = list(values), set()
    for held in pending:
        value = held.value
        if isinstance(value, str) or id(value) in seen or len(pending) > _MAX_VALUES:
            continue
        seen.add(id(value))
        yield held
        inner: Iterable[v.Value | None] = ()
        if isinstance(value, v.Record):
            inner = (*value.spread, *(one for key, one in value.fields.items() if not VARIABLE.fullmatch(key)))
        elif isinstance(value, v.Call):
            inner = (value.holder, *value.positional)
        elif isinstance(value, v.Choice | v.Listed):
            inner = value[0]
        elif isinstance(value, v.Name):
            pending += project.strings.options(held)
            inner = (value.holder,)
        pending += [held._replace(value=one) for one in inner if one is not None]


def _keys(project: Project, held: Held, record: v.Record) -> Iterator[Place]:
    keys = (key for key, one in record.fields.items() if isinstance(one, v.Call | v.Record) or _is_rule(one))
    wanted = {key for key in keys if VARIABLE.fullmatch(key)}
    for name, line in project.lookup.read_each(written_keys, [held.path] if wanted else []).get(held.path, ()):
        if name in wanted and line >= record.line:
            wanted.remove(name)
            default = _default(record.fields[name])
            value = None if default is None else text_of(project, held._replace(value=default))
            yield Place(name, "environment", "define", held.path, line, "", value)
            yield Place(name, "environment", "read", held.path, line)


def written_keys(language: str, text: str) -> list[tuple[str, int]]:
    """Each key in capitals, with its line."""
    lines = Lines(text)
    return [(one[1], lines.at(one.start())) for one in _KEY.finditer(text)]


def _default(rule: v.Value | None) -> v.Value | None:
    """Of `port({default: 1})`, `z.number().default(1)` or `{default: 1}`."""
    if isinstance(rule, v.Record):
        return rule.fields.get("default")
    while isinstance(rule, v.Call):
        if rule.name in ("default", "prefault") and rule.positional:
            return rule.positional[0]
        if "default" in rule.keywords:
            return rule.keywords["default"]
        rule = rule.holder
    return None


def _class_fields(project: Project, path: str, name: v.Name) -> Iterator[Place]:
    """class-validator's schemas are classes."""
    classes = (one for one in project.lookup.at(path, name) if one.kind == "class")
    for field in (field for one in classes for field in fields_of(project, one.id) if VARIABLE.fullmatch(field.name)):
        held = initial(project, field)
        value = text_of(project, held) if held else None
        yield Place(field.name, "environment", "define", field.path, field.line, field.id, value)
        yield Place(field.name, "environment", "read", field.path, field.line, field.id)
