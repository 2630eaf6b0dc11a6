"""Name lookup for C and C++: what an `#include` makes visible, and which definition a prototype declares."""

from collections.abc import Callable, Collection, Sequence

from librarian.features.code.resolution.project import Symbol
from librarian.languages import expressions as ex


def is_prototype(symbol: Symbol) -> bool:
    return "prototype" in symbol.declaration.modifiers


def visible(symbols: Sequence[Symbol], included: Callable[[], Collection[str | None]]) -> list[Symbol]:
    """Those in the files that are included, and what the linker adds to them.

    With none included, a header was generated or not found, and whatever can be linked counts.
    """
    linked = [one for one in symbols if _can_be_linked(one)]
    is_system = bool(symbols) and symbols[0].declaration.name in symbols[0].semantics.system_functions
    if not symbols or (len(symbols) == len(linked) == 1 and not is_system):
        return linked
    paths = included()
    seen = [one for one in symbols if one.path in paths]
    if any(map(is_prototype, seen)):
        return list(dict.fromkeys([*seen, *linked]))
    return seen or ([] if is_system else linked)


def _can_be_linked(symbol: Symbol) -> bool:
    return symbol.kind != "macro" and {"private", "macro", "prototype"}.isdisjoint(symbol.declaration.modifiers)


def bodies(symbols: Sequence[Symbol]) -> dict[Symbol, list[Symbol]]:
    """For each prototype among the overloads of one name, the definitions that it announces."""
    if not any(map(is_prototype, symbols)):
        return {}
    groups: dict[tuple[object, ...], list[Symbol]] = {}
    for one in symbols:
        groups.setdefault((*one.qualified.split(".")[-2:], len(one.declaration.parameters)), []).append(one)
    found = {}
    for group in groups.values():
        defined = [one for one in group if not is_prototype(one) and one.kind != "macro"]
        announced = {parameter_names(one) for one in group if is_prototype(one)}
        # A type can be spelled in two ways, so a body that fits no prototype belongs to one that has none.
        spare = [one for one in defined if parameter_names(one) not in announced]
        for prototype in filter(is_prototype, group):
            same = [one for one in defined if parameter_names(one) == parameter_names(prototype)]
            if chosen := same or (spare if len({*map(parameter_names, spare)}) == 1 else []):
                found[prototype] = _one_in_each_file(chosen)
    return found


def _one_in_each_file(symbols: list[Symbol]) -> list[Symbol]:
    """Within a file they differ only in what is not read, such as `const`. In two files they are for two builds."""
    return list({one.path: one for one in reversed(symbols)}.values())[::-1]


def parameter_names(function: Symbol) -> tuple[str, ...]:
    return tuple(map(ex.last_name, function.declaration.parameters))
