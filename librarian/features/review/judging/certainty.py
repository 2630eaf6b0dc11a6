"""Where the resolver is sure: of the type of an expression, and of all the members that a type has."""

import re
from collections.abc import Iterator

from librarian.features.code.resolution.evaluation import holds_value
from librarian.features.code.resolution.namesakes import CALLEE, TYPE, VALUE
from librarian.features.code.resolution.project import QUALIFIED, Symbol, is_function, is_type
from librarian.features.code.resolution.values import Instance, Module, Named, Outside
from librarian.features.review.judging.codebase import MOST_NAMING, Judged
from librarian.features.review.judging.dialects import RUST_DERIVES
from librarian.languages import expressions as ex
from librarian.languages.expressions import Expr
from librarian.languages.usage import Use

_DEEPEST = 24  # Steps from a use to the declaration that gives its type.
_PARTS = (ex.ELEMENT, ex.ITERATED, ex.ITEM, ex.UNWRAP)
_POINTERS = ("Arc", "Box", "Rc")
_RUST_ATTRIBUTES = re.compile(r"allow|cfg|deprecated|derive|doc|error|expect|must_use|non_exhaustive|repr|serde")


def is_certain(file: Judged, expr: Expr, path: str, depth: int = 0) -> bool:
    """Whether its type follows from declarations alone, with no guess at what a library or a type argument gives."""
    evaluator, operator, depth = file.evaluator, expr[0], depth + 1
    if depth > _DEEPEST:
        return False
    if operator in (ex.SELF, ex.SUPER, ex.NEW):
        return is_certain(file, expr[1], path, depth)
    if operator in _PARTS:
        is_guess = (file.language, operator) in (("rust", ex.ELEMENT), ("python", ex.UNWRAP))  # It may be a slice.
        return file.language != "typescript" and not is_guess and is_certain(file, expr[1], path, depth)
    if operator == ex.TUPLE:
        return file.language == "go" and all(is_certain(file, one, path, depth) for one in expr[1])
    if operator == ex.BUILTIN:
        return file.language != "python" and all(is_certain(file, one, path, depth) for one in expr[2])
    if operator == ex.INSTANCE:
        return _is_certain_type(file, expr, path, depth)
    if file.language == "rust" and (wrapped := _wrapper_of(expr)):
        of = evaluator.evaluate(wrapped, path)
        if isinstance(of, Outside) and of.name in ("Option", "Result") and not of.method:
            return is_certain(file, wrapped, path, depth)
    if operator == ex.CALL:
        callee = evaluator.denote(expr[1], path, (), CALLEE)
        if not isinstance(callee, Named) or not is_certain(file, expr[1], path, depth):
            return False
        return all(is_type(one) or (is_function(one) and _gives(file, one, depth)) for one in callee.symbols)
    if operator not in (ex.NAME, ex.DEFINITION, ex.IMPORT, ex.MEMBER, ex.WITHIN):
        return False
    if operator == ex.MEMBER and not is_certain(file, expr[1], path, depth):
        return False
    named = evaluator.denote(expr, path, (), VALUE)
    if isinstance(named, Named):
        return all(not holds_value(one) or _gives(file, one, depth) for one in named.symbols)
    return isinstance(named, Module)


def _is_certain_type(file: Judged, expr: Expr, path: str, depth: int) -> bool:
    evaluator = file.evaluator
    named = evaluator.denote(expr[1], path, (), TYPE)
    if isinstance(named, Outside):
        is_plain = named.name not in evaluator.semantics.transparent_types or named.name in _POINTERS
        return is_plain and all(is_certain(file, one, path, depth) for one in expr[2][:1])
    first = named.symbols[0] if isinstance(named, Named) else None
    if first and first.kind == "type" and first.declaration.value != ex.UNKNOWN:
        return file.language != "typescript" and is_certain(file, first.declaration.value, first.path, depth)
    return bool(first and is_type(first) and not _has_variants(file, first))


def _wrapper_of(expr: Expr) -> Expr | None:
    """The `x` of `x.unwrap()`, or of the closure's parameter in `x.map(|one| ...)`."""
    is_parameter = expr[0] == ex.PARAMETER and expr[1][0] == ex.PARAMETER
    method = expr[1][1] if is_parameter else expr[1] if expr[0] == ex.CALL else ex.UNKNOWN
    wanted = ("and_then", "is_some_and", "map") if is_parameter else ("as_mut", "as_ref", "expect", "unwrap")
    return method[1] if method[0] == ex.MEMBER and method[2] in wanted else None


def _gives(file: Judged, symbol: Symbol, depth: int) -> bool:
    """What is only inferred from a `return` or an assignment leaves out the values that are not known."""
    value = symbol.declaration.value
    if symbol.semantics.dynamic and is_function(symbol) and value[0] not in (ex.INSTANCE, ex.SELF):
        return False
    return not _has_variants(file, symbol) and is_certain(file, value, symbol.path, depth)


def _has_variants(file: Judged, symbol: Symbol) -> bool:
    """Go's build tags choose among definitions of one name, and the resolver takes any."""
    is_top = file.language == "go" and not symbol.declaration.parent and not symbol.declaration.receiver
    return is_top and len(file.view.indexed(QUALIFIED, symbol.qualified)) > 1


def may_be_another(file: Judged, use: Use, called: list[Symbol]) -> bool:
    """In Python: it is called through a variable, or its name is also defined, imported or assigned beside it."""
    own, path = called[0].declaration, called[0].path
    if use.expr[1][0] == ex.SUPER:
        return False
    names = {own.name, "__init__", *(one.alias for one in file.file.facts.imports)}
    twins = [one for one in file.view.members(path, own.parent, own.name) if is_function(one) or is_type(one)]
    if use.name not in names or len(twins) > len(called):
        return True
    if re.search(rf"\b(?:global|nonlocal) [\w, ]{{0,200}}\b{re.escape(own.name)}\b", file.code.text(path)):
        return True
    if called[0].kind == "method":
        return bool(re.search(rf"\.{re.escape(own.name)} *=(?!=)", file.code.text(path)))
    return any(own.name == (one.alias or one.name) for one in file.code.file(path).facts.imports)


def lineage(file: Judged, symbol: Symbol) -> list[Symbol]:
    return [one.symbol for one in file.evaluator.types.ancestry(Instance(symbol)) if isinstance(one, Instance)]


def is_reshaped(file: Judged, symbol: Symbol) -> bool:
    """Whether it descends from the like of TypeScript's `Omit<T>`, which the resolver takes for the whole of T."""
    for one in lineage(file, symbol) if file.language == "typescript" else ():
        for base in one.declaration.bases:
            named = file.evaluator.denote(base[1] if base[0] == ex.INSTANCE else base, one.path, (), TYPE)
            if not isinstance(named, Named) or named.symbols[0].kind == "type":
                return True
    return False


def may_have(file: Judged, symbol: Symbol, name: str, is_method: bool = True) -> bool:
    """Whether the type has such a member, or may have one that cannot be seen."""
    types, code = file.evaluator.types, file.code
    own = lineage(file, symbol)
    if any(types.own_members(one, each) for one in own for each in (name, *file.dialect.catch_alls)):
        return True
    if file.language == "rust" and not ((is_method and name[:1].islower()) or symbol.kind == "trait"):
        return any(hides_fields(file, one, name) for one in own)
    for base in types.ancestry(Instance(symbol)):
        known = file.dialect.known_bases.get(base.name) if isinstance(base, Outside) else None
        if not isinstance(base, Instance) and (known is None or name in known or getattr(base, "name", "") == name):
            return True
    return any(code.file(one.path).facts.problems or _is_open(file, one, name) for one in own)


def hides_fields(file: Judged, symbol: Symbol, name: str) -> bool:
    """No trait adds a field or a variant. A constant is another matter, and so is what `Deref` or `await` leads to."""
    if name.isupper() or symbol.kind == "type" or file.code.file(symbol.path).facts.problems:
        return True
    if name[:1].isupper():
        return symbol.kind != "enum" or name in ("Err", "Error", "Item", "Output")
    bases = file.evaluator.types.bases(Instance(symbol))
    return "Deref" in file.code.header(symbol) or any(
        getattr(one, "name", "") in ("Deref", "Future", "IntoFuture") for one in bases
    )


def _is_open(file: Judged, symbol: Symbol, name: str) -> bool:
    code, pattern = file.code, file.code.dialect(symbol.path).opening
    source = code.source(symbol)
    is_quoted = re.search(rf"""["']{re.escape(name)}["']""", source) and (
        file.language != "python" or "__slots__" in source
    )
    if not source or symbol.path in code.generated or code.is_decorated(symbol) or is_quoted:
        return True
    if pattern and re.search(pattern, code.text(symbol.path) if symbol.semantics.realm == "jvm" else source):
        return True
    if file.language == "rust":
        header = " ".join(code.header(symbol))
        derived = {one for found in re.findall(r"derive \(([^()]*)", header) for one in re.findall(r"[A-Z]\w*", found)}
        attributes = re.findall(r"# \[ (\w+)", header)
        return bool(derived - RUST_DERIVES) or not all(map(_RUST_ATTRIBUTES.match, attributes))
    own = symbol.declaration
    if (
        symbol.semantics.dynamic
        and sum(bool(one.declaration.key) for one in file.view.members(symbol.path, own.parent, own.name)) > 1
    ):
        return True
    if file.language == "typescript":  # Declarations of one name merge, also from other files.
        return symbol.path.endswith(".d.ts") or code.has_anywhere(own.name, r"\bdeclare (?:module|global)\b")
    if file.language == "go":  # `type A B` has the members of a `B` that could not be read, or of a constraint.
        return (symbol.kind == "type" and not symbol.declaration.bases) or _has_variants(file, symbol)
    return False


def heirs(file: Judged, symbol: Symbol) -> Iterator[Symbol]:
    """The types that descend from it. Each is written in a file that names its parent."""
    found, types = [symbol], file.evaluator.types
    for parent in found:
        for path in file.code.naming(parent.declaration.name)[:MOST_NAMING]:
            for one in file.code.project.symbols(path).values():
                if is_type(one) and one.declaration.bases and one not in found and len(found) < MOST_NAMING:
                    file.evaluator.steps = 0
                    if any(isinstance(base, Instance) and base.symbol is parent for base in types.bases(Instance(one))):
                        found.append(one)
                        yield one
