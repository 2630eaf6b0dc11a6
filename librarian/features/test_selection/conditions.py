"""Reads Go's build constraints and Rust's `cfg`, and finds the fewest names to turn on so that they hold."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

Condition = str | tuple[str, list["Condition"]]  # A name, or `all`, `any` or `not` with its operands.

_TOKEN = re.compile(r'[\w.]+(?:\s*=\s*"[^"]*")?|&&|\|\||[!(),]')
_MOST_TOKENS = 100  # Bounds the depth of recursion. Written conditions have under 50.
_MOST_NAMES = 8  # Every subset is tried.


def parsed(text: str) -> Condition:
    """Takes either syntax, and reads what it can of a broken one. `key = "value"` becomes the name `key=value`."""
    tokens = [re.sub(r'[\s"]', "", token) for token in _TOKEN.findall(text)[:_MOST_TOKENS]][::-1]

    def took(token: str) -> bool:
        return tokens[-1:] == [token] and bool(tokens.pop())

    def joined(operator: str, sign: str, operand: Callable[[], Condition]) -> Condition:
        operands = [operand()]
        while took(sign):
            operands.append(operand())
        return operands[0] if len(operands) == 1 else (operator, operands)

    def either() -> Condition:
        return joined("any", "||", lambda: joined("all", "&&", single))

    def single() -> Condition:
        if took("!"):
            return "not", [single()]
        name = tokens.pop() if tokens else ""
        if name != "(" and not (name in ("all", "any", "not") and took("(")):
            return name
        operands = []
        while tokens and not took(")"):
            operands.append(either())
            took(",")
        return "all" if name == "(" else name, operands

    return either()


def holds(condition: Condition, is_on: Callable[[str], bool]) -> bool:
    if isinstance(condition, str):
        return is_on(condition)
    operator, values = condition[0], [holds(each, is_on) for each in condition[1]]
    return any(values) if operator == "any" else all(values) == (operator == "all")


def names_in(condition: Condition) -> list[str]:
    return [condition] if isinstance(condition, str) else sorted({n for each in condition[1] for n in names_in(each)})


def subsets(names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """The smallest first. Of very many names, only some subsets and the whole."""
    for size in range(_MOST_NAMES + 1):
        yield from combinations(names[:_MOST_NAMES], size)
    yield tuple(names)
