"""Follows the name in each read of a setting through constants and helpers, and finds its default."""

import re
from collections.abc import Iterator

from librarian.frameworks.wiring.lookup import Site
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.setting_places import Place, text_of
from librarian.frameworks.wiring.strings import Followed, Held
from librarian.languages.patterns import values as v
from librarian.sources.declared.settings import placeholders

_DEFAULT = re.compile(r"(?i)\b(?:def|d|dflt|def_?val\w*|\w*default\w*|fallback\w*|otherwise)\b")
_BRACKETED = re.compile(r"\[[^\[\]]*\]|<[^<>]*>")


def reads(project: Project) -> list[Place]:
    sites = project.sites("setting", with_tests=True)
    own = [one for one in sites if project.roles.get(one.path) != "test"]
    project.strings.load({one.path for one in own if _needs_following(one)})
    direct = [_place(one, one.name) for one in sites if project.roles.get(one.path) == "test"]
    helped: list[Place] = []
    for site in own:
        if site.category == "placeholder":
            for _, name, category, default in placeholders(site.name):
                direct.append(_place(site, name)._replace(category=category, value=default))
        elif _needs_following(site):
            for one in project.strings.follow(site, "name", "default"):
                (helped if one.wrappers else direct).extend(_followed(project, site, one))
        else:
            direct.append(_place(site, site.name))
    # `env("PORT")` may be the project's own helper, which knows better: it may add a prefix.
    known = {(one.path, one.line, one.name[start:]) for one in helped for start in range(1, len(one.name))}
    return helped + [one for one in direct if (one.path, one.line, one.name) not in known]


def is_environment(value: v.Value) -> bool:
    """Whether it is all of `process.env`, `import.meta.env` or `os.environ`."""
    return isinstance(value, v.Name) and value.code in ("process.env", "import.meta.env", "Bun.env", "os.environ")


def _needs_following(site: Site) -> bool:
    is_named = re.search(r"\$\{(?!True|False|None|true|false|null|nil|\d)", site.part("default"))
    return site.category != "placeholder" and ("${" in site.name or "holder" in site.parts or bool(is_named))


def _place(site: Site, name: str) -> Place:
    return Place(name, site.category, site.operation, site.path, site.line, site.owner, site.part("default") or None)


def _followed(project: Project, site: Site, found: Followed) -> Iterator[Place]:
    strings, names, defaults = project.strings, found.parts["name"], found.parts["default"]
    holders = (one for held in strings.part(site, "holder") for one in strings.options(held))
    category = "environment" if any(is_environment(one.value) for one in holders) else site.category
    # A helper that also reads NAME_FILE has no default for that.
    is_derived = bool(re.search(r"\}[^{}]+$", site.name))
    value = defaults[0] if len(defaults) == 1 and (len(names) == 1 or "${" not in site.part("default")) else None
    if found.wrappers and not is_derived:
        value = _given_default(project, found) or value
    owner = "" if found.wrappers else found.owner  # A call's own owner is never the constant that it fills.
    yield from (Place(name, category, site.operation, found.path, found.line, owner, value) for name in names)


def _given_default(project: Project, found: Followed) -> str | None:
    """The argument that a helper falls back on, known by its parameter's name."""
    helper = project.lookup.entity(found.wrappers[-1])
    if not helper:
        return None
    listed = _BRACKETED.sub("", helper.signature.partition(helper.name)[2].partition("(")[2]).split(",")
    parameters = [one.partition("=")[0] for one in listed if one.strip() not in ("self", "cls")]
    calls = [one for one in project.strings.calls_at(found.path, found.line) if one.name == helper.name]
    for position, parameter in enumerate(parameters):
        if position and len(calls) == 1 and (word := _DEFAULT.search(parameter)):
            given = calls[0].keywords.get(word[0]) or next(iter(calls[0].positional[position:]), None)
            return None if given is None else text_of(project, Held(given, found.path))
    return None
