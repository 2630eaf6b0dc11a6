"""Collects each place that names a setting, decides which names are settings, and hides the values of secrets.

A framework adds places with `places(project)` in its settings.py.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from librarian.frameworks.wiring.hooks import found_by
from librarian.frameworks.wiring.lookup import HOLE, inside
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.setting_places import VARIABLE, Place
from librarian.frameworks.wiring.setting_reads import reads
from librarian.frameworks.wiring.setting_schemas import schemas
from librarian.frameworks.wiring.setting_tables import tables
from librarian.shipped import sql
from librarian.sources.secrets import MASK
from librarian.sources.secrets.names import needed_by
from librarian.sources.secrets.values import Grade

_NAME = re.compile(r"[A-Za-z_][\w.:\[\]/-]{0,200}(?<![.:])")
_MAY_BE_SECRET = re.compile(r"(?i)pass|pwd|secret|token|keys?$|credential|dsn$|salt|pepper|private|webhook")
_LOGIN_IN_URL = re.compile(r"://[^/@\s]*:[^/@\s]+@|(?i:password|pwd|key|secret|token)=[^;&\s]")
_MEASURE = re.compile(r"(?i)(?:expir\w*|ttl|timeout|length|size|age|lifetime|rounds|limit|seconds|minutes|hours|days)$")
_FLAG = re.compile(r"(?i)true|false|yes|no|on|off")
# Nothing, a variable that is not known, a branch, or another setting, as in the test `env.A || env.B`.
_NO_VALUE = re.compile(r"\$\{(?:None|NULL|\.\.\.|(?!true|false)[$@]?[a-z_]\w*|(?:if |case |process\.env).*|)\}|null|")
_LOOSELY_BOUND = (".properties", ".yml", ".yaml", ".java", ".kt", ".cs", ".json", ".toml")
_LONGEST_VALUE = 200
_MOST_UNREAD = 1000
_LARGEST_SECTION = 30  # Whoever reads a larger one is not said to read each of its keys.


def rows(project: Project) -> list[Place]:
    declared = project.sites("setting", table="declared_sites")
    found = [Place(s.name, s.category, s.operation, s.path, s.line, s.path, s.part("default")) for s in declared]
    for find in (reads, schemas, tables):
        found += project.part(find.__name__, partial(_listed, find))
    found += found_by("settings", "places", project)
    # Tests are full of names that look like settings, so they only add to one that is known.
    found = [
        one._replace(category="", value=None) if project.roles.get(one.path) == "test" else one
        for one in found
        if _NAME.fullmatch(one.name) and one.path in project.roles
    ]
    found = _without_sections(_in_one_spelling(found))
    categories = {one.name: one.category for one in found if one.category == "key"}
    categories |= {one.name: one.category for one in found if one.category == "environment"}
    known = [one._replace(category=categories[one.name], value=_shown(one)) for one in found if one.name in categories]
    known = _with_owners(project, [*known, *_spelled_in_code(project, known)])
    by_value = sorted(
        [*known, *_through_keys(known)], key=lambda one: (one[:-1], one.value is not None, one.value or "")
    )
    return list({one[:-1]: one for one in by_value}.values())


def _listed(find: Callable[[Project], Iterable[Place]], project: Project) -> list[Place]:
    return list(find(project))


def _in_one_spelling(places: list[Place]) -> list[Place]:
    """Spring and .NET take `a.maxAge` for `a.max-age`, and let `A_MAXAGE` or `A__MaxAge` override it."""
    keys = sorted(
        (one for one in places if one.category == "key" and re.search("[.:]", one.name)), key=_definitions_last
    )
    spellings = {_letters(one.name): one.name for one in keys if one.path.endswith(_LOOSELY_BOUND)}
    own = {one.name for one in places if one.category == "environment" and one.operation == "read"}

    def respelled(one: Place) -> Place:
        # A program may also put its own name first.
        unprefixed = one.name.partition("_")[2] if one.operation == "override" and "__" in one.name else one.name
        name = spellings.get(_letters(one.name)) or spellings.get(_letters(unprefixed), one.name)
        if name == one.name or one.name in own:
            return one
        is_set = one.category == "environment"
        return one._replace(name=name, category="", operation="override" if is_set else one.operation)

    return list(map(respelled, places)) if spellings else places


def _definitions_last(place: Place) -> tuple[bool, str]:
    return place.operation == "define" and place.owner == place.path, place.name


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _without_sections(places: list[Place]) -> list[Place]:
    """A read of `mail` is one of each key below it, and no setting of its own."""
    defined = {one.name for one in places if one.category == "key" and one.operation == "define"}
    ordered = sorted(defined)

    def below(name: str) -> Iterator[str]:
        for start in (f"{name}.", f"{name}:"):
            first = bisect_left(ordered, start)
            yield from (key for key in ordered[first : first + _LARGEST_SECTION + 1] if key.startswith(start))

    found = []
    for one in places:
        is_open = one.category == "key" and one.operation == "read" and one.name not in defined
        keys = list(below(one.name)) if is_open else []
        if len(keys) <= _LARGEST_SECTION:
            found += [one._replace(name=key, value=None) for key in keys] or [one]
    return found


def _spelled_in_code(project: Project, places: list[Place]) -> list[Place]:
    """Code can read a variable in ways that no pattern knows, so one that seems unread is looked for by its name."""
    used = {one.name for one in places if one.operation == "read" or one.owner != one.path}
    unread = {one.name for one in places if one.category == "environment" and "_" in one.name} - used
    names = "|".join(sorted(filter(VARIABLE.fullmatch, unread))[:_MOST_UNREAD])
    rows = project.scan("lines_naming", names=rf"\b(?:{names})\b") if names else []
    return [Place(name, "environment", "read", path, line) for path, line, name in rows]


def _with_owners(project: Project, places: list[Place]) -> list[Place]:
    wanted = sorted({(one.path, one.line) for one in places if not one.owner})
    paths, lines = [path for path, _ in wanted], [line for _, line in wanted]
    rows = project.db.tuples(sql("queries/maps/owners_at"), paths=paths, lines=lines) if wanted else []
    owners = {(path, line): id for path, line, id in rows}
    return [one._replace(owner=one.owner or owners.get((one.path, one.line), one.path)) for one in places]


def _through_keys(places: list[Place]) -> Iterator[Place]:
    """Where a key is defined as one variable, whoever reads the key reads the variable."""
    variables: dict[tuple[str, int], set[str]] = defaultdict(set)
    sources: dict[str, set[str]] = defaultdict(set)
    for one in places:
        if one.category == "environment" and one.operation == "read":
            variables[one.path, one.line].add(one.name)
    for one in places:
        if one.category == "key" and one.operation == "define" and len(variables[one.path, one.line]) == 1:
            sources[one.name] |= variables[one.path, one.line]
    for one in places:
        if one.operation == "read" and len(names := sources.get(one.name, ())) == 1:
            yield one._replace(name=min(names), category="environment", value=None)


def _shown(place: Place) -> str | None:
    """The mask stands for a secret that has a default. Whatever only may be one is left out."""
    if place.value is None or _NO_VALUE.fullmatch(place.value):
        return None
    value = place.value if re.match(r"\$\{[\w.-]+:(?!:)", place.value) else inside(place.value)
    if _FLAG.fullmatch(value) or (_MEASURE.search(place.name) and re.fullmatch(r"[\d *_]{1,20}[a-z]{0,2}", value)):
        return value
    is_secret = needed_by(place.name) <= Grade.MIXED or place.name.lower().endswith(("salt", "key_base"))
    if is_secret:
        return None if HOLE.search(place.value) else MASK
    is_doubtful = any(map(_MAY_BE_SECRET.search, [place.name, *HOLE.findall(place.value)]))  # A hole has its default.
    return None if is_doubtful or MASK in value or _LOGIN_IN_URL.search(value) else value[:_LONGEST_VALUE]
