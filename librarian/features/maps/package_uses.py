"""Which declared package each import uses, and which imports no manifest accounts for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from librarian.features.maps import package_names as names
from librarian.sources.manifests.facts import canonical

_Use = tuple[str, str, bool, str | None]  # The key, the manifest, whether it is declared, and the alias.


class Declared(NamedTuple):
    """A manifest, once for each package that it declares and once with none."""

    directory: str
    ecosystem: str
    manifest: str
    key: str | None
    alias: str | None


class Imported(NamedTuple):
    path: str
    line: int
    module: str
    is_outside: bool
    language: str
    lineage: Sequence[str]  # Its directory, and those above.


def match(
    declared: Sequence[Declared], imports: Iterable[Imported], own_names: Iterable[str]
) -> Iterator[tuple[object, ...]]:
    """Rows of `package_uses`. `own_names` are of the repository's modules, which a script may put on its own path."""
    own = {canonical("pypi", name) for name in own_names}
    manifests: dict[tuple[str, str], str] = {}
    spelled: dict[tuple[str, str, names.Words], list[tuple[int, Declared]]] = defaultdict(list)
    for each in declared:
        manifests.setdefault((each.directory, each.ecosystem), each.manifest)
        if name := each.alias or each.key:
            for doubt, words in enumerate(names.spellings(each.ecosystem, name)):
                spelled[each.directory, each.ecosystem, words].append((doubt, each))

    @cache
    def used(ecosystem: str, module: str, lineage: tuple[str, ...], is_outside: bool) -> list[_Use]:
        if module.startswith(".") or names.is_standard(ecosystem, module):
            return []
        for words in names.beginnings(ecosystem, module):
            for directory in lineage:
                if found := spelled.get((directory, ecosystem, words)):
                    surest = min(doubt for doubt, _ in found)
                    matches = [each for doubt, each in found if doubt == surest]
                    # Several artifacts of one Maven group fit alike, and the import may be from none of them.
                    if ecosystem == "maven" and len({each.key for each in matches}) > 1:
                        return []
                    return [(each.key or "", each.manifest, True, each.alias) for each in matches]
        nearest = next((manifests[each, ecosystem] for each in lineage if (each, ecosystem) in manifests), None)
        name = names.package_named_by(ecosystem, module) if is_outside else None
        return [(name, nearest, False, None)] if name and nearest and canonical("pypi", name) not in own else []

    seen = set()
    for path, line, module, is_outside, language, lineage in imports:
        for ecosystem in names.ECOSYSTEMS.get(language, ()):
            for key, manifest, is_declared, alias in used(ecosystem, module, tuple(lineage), is_outside):
                if (path, key, manifest, alias) not in seen:
                    seen.add((path, key, manifest, alias))
                    yield path, line, ecosystem, key, manifest, is_declared, alias
