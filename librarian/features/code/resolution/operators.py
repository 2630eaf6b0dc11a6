"""Resolves overloaded operators, and C++'s argument-dependent lookup."""

from librarian.features.code.resolution import overloads
from librarian.features.code.resolution.evaluation import Evaluator
from librarian.features.code.resolution.namesakes import CALLEE
from librarian.features.code.resolution.project import Symbol, is_function
from librarian.features.code.resolution.values import Instance, Module, Named, Value, pointee
from librarian.languages.expressions import Expr


def overloaded(evaluator: Evaluator, call: Expr) -> list[Symbol]:
    """`call` names the operator's function and passes it every operand."""
    path, name = evaluator.view.path, call[1][1]
    operands = evaluator.arguments(call, path)
    objects = [one for one in operands if isinstance(one, Instance)]
    if not objects:
        return []
    member = evaluator.types.member(objects[0], name, CALLEE) if operands[0] is objects[0] else None
    if found := _fitting(evaluator, [member], operands[1:]):
        return found
    if not evaluator.semantics.headers:
        return []
    # A function outside the type may also be in an operand's namespace, or be written inside the type as a friend.
    others = _beside(evaluator, name, operands)
    return _fitting(evaluator, [member, evaluator.denote(call[1], path, (), CALLEE), *others], operands, objects)


def beside_arguments(evaluator: Evaluator, call: Expr) -> Value:
    """C++ also seeks a function in the namespaces of its arguments' types."""
    found = _beside(evaluator, call[1][1], evaluator.arguments(call, evaluator.view.path))
    return next((one for one in found if isinstance(one, Named) and is_function(one.symbols[0])), None)


def _beside(evaluator: Evaluator, name: str, arguments: tuple[Value, ...]) -> list[Value]:
    objects = [one for given in arguments if isinstance(one := pointee(given) or given, Instance)]
    namespaces = dict.fromkeys(Module(None, namespace=one.symbol.qualified.rpartition(".")[0]) for one in objects)
    return [evaluator.names.in_module(one, name, CALLEE, evaluator.view.path) for one in namespaces]


def _fitting(
    evaluator: Evaluator, found: list[Value], operands: tuple[Value, ...], objects: list[Instance] | None = None
) -> list[Symbol]:
    """With `objects`, a function must name the type of one: a template that takes anything says too little."""
    symbols = dict.fromkeys(one for named in found if isinstance(named, Named) for one in named.symbols)
    lineage = {one.symbol for of in objects or () for one in evaluator.types.ancestry(of) if isinstance(one, Instance)}
    fitting = []
    for symbol in symbols:
        taken = [evaluator.evaluate(one, symbol.path) for one in symbol.declaration.parameters]
        names_one = not objects or any(isinstance(one, Instance) and one.symbol in lineage for one in taken)
        if is_function(symbol) and names_one and overloads.accepts(evaluator, operands, taken):
            fitting.append(symbol)
    return overloads.choose(evaluator, Named(tuple(fitting)), operands) if fitting else []
