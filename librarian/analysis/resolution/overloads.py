"""Chooses among functions of one name by the number and the types of a call's arguments."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from librarian.analysis.resolution.project import Symbol, is_function
from librarian.analysis.resolution.values import Instance, Named, Outside, Value, Written, options_of
from librarian.languages import expressions as ex

if TYPE_CHECKING:
    from librarian.analysis.resolution.evaluation import Evaluator

# The cost of passing an argument. Only the order matters: each step up a hierarchy costs 1, a doubt more than any
# number of steps, spreading into a variadic parameter more than the doubts, and a mismatch most.
_EXACT, _DOUBTFUL, _ANYTHING, _SPREAD, _MISMATCH = 0, 100, 150, 1000, 100_000


def choose(evaluator: "Evaluator", named: Named, arguments: Sequence[Value]) -> list[Symbol]:
    """More than one is left when the arguments do not decide."""
    symbols = list(named.symbols)
    if len(symbols) < 2 or not symbols[0].semantics.overloads:
        return symbols
    symbols = [one for one in symbols if is_function(one) and takes(one, len(arguments))] or symbols[:1]
    if len(symbols) == 1:
        return symbols
    taken = {one: _parameters(evaluator, one, named, len(arguments)) for one in symbols}
    costs = {
        one: sum(_cost(evaluator, *pair) for pair in zip(arguments, taken[one], strict=True))
        + _SPREAD * ("variadic" in one.declaration.modifiers)
        for one in symbols
    }
    least = min(costs.values())
    distinct: dict[tuple[object, ...], Symbol] = {}
    for one in symbols:  # An override comes before what it overrides, and a body replaces its own prototype.
        if costs[one] == least:
            kept = distinct.setdefault(signature := tuple(map(_erased, taken[one])), one)
            if "bodiless" in kept.declaration.modifiers and kept.qualified == one.qualified:
                distinct[signature] = one
    return list(distinct.values())


def takes(function: Symbol, count: int) -> bool:
    declaration = function.declaration
    return declaration.required <= count and (
        count <= len(declaration.parameters) or "variadic" in declaration.modifiers
    )


def _parameters(evaluator: "Evaluator", function: Symbol, named: Named, count: int) -> list[Value]:
    bindings = evaluator.types.bindings(function, named.receiver)
    declared = function.declaration.parameters or (ex.UNKNOWN,)
    return [
        evaluator.evaluate(declared[min(index, len(declared) - 1)], function.path, bindings) for index in range(count)
    ]


def _erased(value: Value) -> object:
    return value.symbol if isinstance(value, Instance) else value.name if isinstance(value, Outside) else None


def _cost(evaluator: "Evaluator", argument: Value, parameter: Value) -> int:
    top = evaluator.view.semantics.top_type
    if argument is None or (isinstance(argument, Outside) and (not argument.name or argument.method)):
        return _DOUBTFUL
    if parameter is None or (isinstance(parameter, Outside) and parameter.name == top):
        return _EXACT if _erased(argument) == top else _ANYTHING
    return min(_passing(evaluator, one, to) for one in options_of(argument) for to in options_of(parameter))


def _passing(evaluator: "Evaluator", argument: Value, parameter: Value) -> int:
    semantics = evaluator.view.semantics
    wanted = _erased(parameter)
    is_closed = wanted in semantics.conversions  # Nothing inherits from it.
    if isinstance(argument, Instance):
        ancestry = evaluator.types.ancestry(argument)
        if wanted in (lineage := list(map(_erased, ancestry))):
            return lineage.index(wanted)
        is_open = isinstance(parameter, Outside) and not all(isinstance(one, Instance) for one in ancestry)
        return _DOUBTFUL if is_open and not is_closed else _MISMATCH
    if not isinstance(argument, Outside):
        is_function_value = isinstance(argument, Written | Named)
        is_class = isinstance(parameter, Instance) and parameter.symbol.kind in ("class", "enum", "struct")
        return _MISMATCH if is_function_value and (is_closed or is_class) else _DOUBTFUL
    if argument.name == "null":
        return _MISMATCH if is_closed and str(wanted).islower() and wanted != "array" else _DOUBTFUL
    if argument.name == wanted:
        same_elements = isinstance(parameter, Outside) and list(map(_erased, argument.arguments)) == list(
            map(_erased, parameter.arguments)
        )
        return _EXACT if same_elements else 1
    if argument.name in semantics.conversions:
        allowed = semantics.conversions[argument.name]
        return 2 + allowed.index(str(wanted)) if wanted in allowed else _MISMATCH
    if argument.name == semantics.top_type or is_closed or isinstance(parameter, Instance):
        return _MISMATCH
    return _DOUBTFUL
