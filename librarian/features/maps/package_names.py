"""Matches import names to declared package names by spelling, since the packages are not installed."""

import re
import sys
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from librarian.sources.manifests.facts import canonical

_NATIVE = ("vcpkg", "conan", "cmake")
ECOSYSTEMS = {
    "python": ("pypi",),
    **dict.fromkeys(("typescript", "javascript", "vue", "svelte", "astro"), ("npm",)),
    "go": ("go",),
    "rust": ("cargo",),
    **dict.fromkeys(("java", "kotlin", "scala"), ("maven",)),
    **dict.fromkeys(("csharp", "razor"), ("nuget",)),
    "ruby": ("rubygems",),
    "php": ("composer",),
    **dict.fromkeys(("c", "cpp"), _NATIVE),
}
_NPM_NAME = re.compile(r"(?:@[a-z\d][\w.-]*/)?[a-z\d][\w.-]*(?=$|[/?])")
_PYTHON_AFFIXES = re.compile(r"^(?:python-|py-?|django-|apache-)|(?:-python|-?py|-binary|-cpu|-sdk)$")
_MOST_WORDS = 8  # Of an import. No package's name has more.

Words = tuple[str, ...]


def spellings(ecosystem: str, name: str) -> Iterator[Words]:
    """How an import of the package may begin, the surest first."""
    words = words_of(ecosystem, name)
    yield words
    if ecosystem == "pypi":
        yield from (words_of(ecosystem, module) for module in _known()["modules"].get(name, ()))
        bare = words_of(ecosystem, _PYTHON_AFFIXES.sub("", name))
        yield from (bare, ("".join(words),), ("".join(bare),))
    elif ecosystem == "npm" and name.startswith("@types/"):
        typed = name.removeprefix("@types/")
        yield words_of(ecosystem, "@" + typed.replace("__", "/") if "__" in typed else typed)
    elif ecosystem == "maven":
        group, artifact = (words_of(ecosystem, part) for part in name.partition(":")[::2])
        yield from ((*group, *(word for word in artifact if word not in group)), (*group[:2], *artifact), group)
        yield ("org", *group)
    elif ecosystem == "composer":
        yield from (words_of(ecosystem, module) for module in _known()["namespaces"].get(name, ()))
        yield from ((*words[:1], "".join(words[1:])), (*words[:1], "component", "".join(words[1:])))
    elif ecosystem == "rubygems" or ecosystem in _NATIVE:
        yield from (("".join(words),), words_of(ecosystem, name.removeprefix("lib")))


def beginnings(ecosystem: str, module: str) -> Iterator[Words]:
    """Of an import, the longest first. In Python, a beginning never ends inside a module's name."""
    parts = module.split(".") if ecosystem == "pypi" else words_of(ecosystem, module)
    for length in range(min(len(parts), _MOST_WORDS), 0, -1):
        yield words_of(ecosystem, ".".join(parts[:length])) if ecosystem == "pypi" else tuple(parts[:length])
    if ecosystem == "rubygems":
        yield ("".join(words_of(ecosystem, module.partition("/")[0])),)


def words_of(ecosystem: str, name: str) -> Words:
    if ecosystem == "cargo":
        return tuple(filter(None, re.split(r"::|\.|/", name.replace("-", "_"))))
    if ecosystem in ("npm", "go"):
        return tuple(name.partition("?")[0].split("/"))
    return tuple(re.findall(r"[a-z\d]+", name.lower()))


def is_standard(ecosystem: str, module: str) -> bool:
    first = re.split(r"[./:]" if ecosystem in ("pypi", "cargo") else "/", module)[0]
    if ecosystem == "pypi" and (first in sys.stdlib_module_names or first.startswith(("__", "_typeshed"))):
        return True
    return "." not in first if ecosystem == "go" else first in _standard(ecosystem)


def package_named_by(ecosystem: str, module: str) -> str | None:
    """Only where an import spells the name of its package. Elsewhere a missing declaration cannot be told."""
    if ecosystem == "npm":
        return found[0] if (found := _NPM_NAME.match(module)) else None
    if ecosystem == "go":
        return "/".join(module.split("/")[:3])
    if ecosystem in ("pypi", "cargo") and (
        found := re.match(r"[A-Za-z]\w*" if ecosystem == "pypi" else r"[a-z]\w*", module)
    ):
        known = (name for name, modules in _known()["modules"].items() if ecosystem == "pypi" and found[0] in modules)
        return next(known, canonical(ecosystem, found[0]))
    return None


@cache
def _standard(ecosystem: str) -> frozenset[str]:
    return frozenset(_known()["standard"].get(ecosystem, "").split())


@cache
def _known() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
