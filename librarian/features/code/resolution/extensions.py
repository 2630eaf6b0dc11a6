"""Resolves extension functions, which are called like methods but found through the calling file's imports."""

from librarian.features.code.resolution import overloads
from librarian.features.code.resolution.names import Names
from librarian.features.code.resolution.namesakes import CALLEE, nearest
from librarian.features.code.resolution.project import EXTENSIONS, METHODS, Symbol, is_extension, is_function, is_type
from librarian.features.code.resolution.values import Instance, Module, Named, Outside, Value, Written


def with_extensions(names: Names, of: Value, name: str, want: str, path: str, member: Value) -> Value:
    """`member`, which is what the object itself has by that name, and after it the extensions that may apply."""
    evaluator, candidates = names.evaluator, names.view.indexed(EXTENSIONS, name)
    if not candidates or isinstance(of, Module):
        return member
    own = member.symbols if isinstance(member, Named) else ()
    if own and want != CALLEE:
        return member
    if own and (not is_function(own[0]) or "property" in own[0].declaration.modifiers):
        if isinstance(evaluator.settle(member), Written):
            return member
        own = ()  # A variable hides a function only if it can be called.
    if isinstance(of, Named) and is_type(of.symbols[0]):
        if own or not evaluator.semantics.implicit_extension:
            return member
        of = Instance(of.symbols[0])
    found = _applicable(names, of, name, path, [one for one in candidates if _is_wanted(one, want, path)])
    if not found:
        return member
    receiver = of if isinstance(of, Instance) and own else None
    return Named(tuple(dict.fromkeys((*own, *nearest(found, path)))), receiver, (of,))


def _is_wanted(symbol: Symbol, want: str, path: str) -> bool:
    modifiers = symbol.declaration.modifiers
    is_hidden = symbol.path != path and ("private" in modifiers or "local" in modifiers)
    return not is_hidden and ("property" not in modifiers or want != CALLEE)


def _applicable(names: Names, of: Value, name: str, path: str, candidates: list[Symbol]) -> list[Symbol]:
    fits = {one: overloads.fit(names.evaluator, of, one) for one in candidates}
    seen = [one for one in candidates if names.is_imported(one, path) or _is_member(one)]
    if any(fits[one] for one in seen):
        return [one for one in seen if fits[one] is not False]
    is_contested = name in names.view.semantics.common_methods or (
        not isinstance(of, Outside | Instance)
        and any(not is_extension(one) for one in names.view.indexed(METHODS, name))
    )
    likely = [] if is_contested else [one for one in seen if fits[one] is None]
    # What is written for one of the project's types is meant, even if the import that brings it in was not found.
    return likely or [one for one in candidates if fits[one] and isinstance(of, Instance) and not is_contested]


def _is_member(symbol: Symbol) -> bool:
    """An extension inside a class is seen wherever an object of that class is at hand, and needs no import."""
    return symbol.semantics.implicit_extension and symbol.declaration.parent is not None
