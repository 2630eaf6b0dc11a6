"""Confidence values. Each says where its number came from, or why it has none."""

import math
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Confidence:
    """Made by the functions below. `sql/schema/_types.sql` has the same structure for tables."""

    kind: Literal["deterministic", "measured", "derived", "bounded", "absent"]
    value: float | None = None
    samples: int | None = None
    dataset: str | None = None
    formula: str | None = None
    inputs: dict[str, float] | None = None
    low: float | None = None
    high: float | None = None
    basis: str | None = None
    reason: str | None = None

    def __post_init__(self) -> None:
        for number in (self.value, self.low, self.high):
            if number is not None and not 0 <= number <= 1:
                raise ValueError(f"a confidence lies between 0 and 1, and {number} does not")
        if self.low is not None and self.high is not None and self.low > self.high:
            raise ValueError(f"the bounds {self.low} and {self.high} are reversed")


def deterministic() -> Confidence:
    return Confidence("deterministic", value=1.0)


def measured(value: float, samples: int, dataset: str) -> Confidence:
    return Confidence("measured", value=value, samples=samples, dataset=dataset)


def bounded(low: float, high: float, basis: str) -> Confidence:
    return Confidence("bounded", low=low, high=high, basis=basis)


def absent(reason: str) -> Confidence:
    return Confidence("absent", reason=reason)


def derived(freshness: float, coverage: float, reliability: float | None = None) -> Confidence:
    """The geometric mean, so that one strong axis cannot hide a weak one."""
    inputs = {"freshness": freshness, "coverage": coverage}
    if reliability is not None:
        inputs["reliability"] = reliability
    formula = f"({' * '.join(inputs)}) ^ (1/{len(inputs)})"
    if reliability is None:
        formula += "; reliability is left out, as no outcomes are recorded"
    value = math.prod(inputs.values()) ** (1 / len(inputs))
    rounded = {name: round(number, 4) for name, number in inputs.items()}
    return Confidence("derived", value=round(value, 4), formula=formula, inputs=rounded)
