"""A Spring module's folder, and the properties that its paths are made from."""

import re
from contextlib import suppress
from functools import cache

from librarian.frameworks.wiring.project import Project
from librarian.sources.documents import Malformed, from_yaml

_DEFAULTS = re.compile(r"(?:.*/)?src/main/resources/(?:config/)?(?:application|bootstrap)\.(properties|ya?ml)")
_PROPERTY = re.compile(r"^[ \t]*(\w[\w.-]*)[ \t]*[=:][ \t]*(.*)", re.M)
_PLACEHOLDER = re.compile(r"\\?\$\{([\w.-]+)(?::([^{}]*))?\}")
_BASE_PATHS = (
    "server.servlet.context-path",
    "server.context-path",
    "spring.webflux.base-path",
    "spring.mvc.servlet.path",
)
_MAX_KEYS = 2000
_MAX_NESTING = 4  # Of placeholders within placeholders.
_LONGEST = 2000


def module_of(path: str) -> str:
    """With a closing slash, or empty at the root."""
    return f"/{path}".partition("/src/")[0][1:] + "/" if "/src/" in path else ""


class Properties:
    """Those that hold with no profile."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._files = [path for path in project.paths("src/main/resources/") if _DEFAULTS.fullmatch(path)]
        self._of = cache(self._read)

    def base_path(self, path: str) -> str:
        values = self._of(module_of(path))
        return "/".join(self.filled(values[_key(key)], path) for key in _BASE_PATHS if _key(key) in values)

    def filled(self, template: str, path: str) -> str:
        values = self._of(module_of(path))
        for _ in range(_MAX_NESTING):
            template = _PLACEHOLDER.sub(
                lambda found: values.get(_key(found[1]), found[0] if found[2] is None else found[2]), template
            )[:_LONGEST]
        return template

    def _read(self, module: str) -> dict[str, str]:
        paths = [path for path in self._files if module_of(path) == module]
        found: dict[str, str] = {}
        for path, text in sorted(self._project.texts(paths).items(), reverse=True) if paths else ():
            first = re.split(r"\n#?---", (text or "").lstrip("-"))[0]
            pairs = _PROPERTY.findall(first) if path.endswith("properties") else _flattened(first)
            found |= {_key(key): value.strip()[:_LONGEST] for key, value in pairs}
        return found


def _flattened(text: str) -> list[tuple[str, str]]:
    pending: list[tuple[str, object]] = []
    with suppress(Malformed):  # The configuration map reports it.
        pending += from_yaml(text).items()
    for key, value in pending:
        if isinstance(value, dict) and len(pending) < _MAX_KEYS:
            pending += [(f"{key}.{name}", inner) for name, inner in value.items()]
    return [(key, str(value)) for key, value in pending if isinstance(value, str)]


def _key(name: str) -> str:
    """Spring takes `contextPath` and `context-path` for one name."""
    return re.sub("[-_]", "", name.lower())
