"""Evaluates decorators, with those of the repository replaced by the ones that they are made of."""

from collections.abc import Iterator

from librarian.frameworks.javascript.forms import Form, Member
from librarian.frameworks.javascript.program import Program
from librarian.frameworks.javascript.values import Class, Scope, Thing, Value, things

_MAX_DECORATORS = 200  # On one class or method.


def name_of(decorator: Thing) -> str:
    return decorator.origin.removesuffix("()").rpartition(".")[2]


def arguments(decorators: list[Thing], name: str) -> list[list[Value]]:
    """Those of each decorator that has a name."""
    return [one.made.arguments for one in decorators if one.made and name_of(one) == name]


def first_argument(decorators: list[Thing], name: str) -> Value:
    return next((value for given in arguments(decorators, name)[:1] for value in given), None)


def evaluated(program: Program, forms: tuple[Form, ...], scope: Scope) -> list[Thing]:
    found = [one for form in forms for one in things(program.evaluated(form, scope))]
    for one in found:
        if name_of(one) == "applyDecorators" and one.made and len(found) < _MAX_DECORATORS:
            found += things(one.made.arguments)
    return found


def of_class(program: Program, type: Class) -> list[Thing]:
    """Its own, and then those that it inherits."""
    return [one for each in program.lineage(type) for one in evaluated(program, each.written_decorators, each.scope)]


def of_methods(program: Program, type: Class) -> Iterator[tuple[Class, Member, list[Thing]]]:
    """Each method with the class that declares it. One that is overridden loses its decorators."""
    seen = set()
    for each in program.lineage(type):
        for member in each.members:
            if member.name not in seen and member.value[0] == "function":
                seen.add(member.name)
                yield each, member, evaluated(program, member.decorators, each.scope)
