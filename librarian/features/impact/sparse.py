"""The little of a sparse matrix that impact needs, which is not worth SciPy's 110 MB."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indexes = NDArray[np.int64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Sparse:
    """Its entries are in the order of their rows. Those in one place add up."""

    rows: Indexes
    columns: Indexes
    values: Floats
    height: int
    width: int

    @staticmethod
    def ones(lists: Sequence[Sequence[int]], width: int) -> "Sparse":
        columns = np.array([column for each in lists for column in each], np.int64)
        return Sparse(row_numbers(lists), columns, np.ones(len(columns)), len(lists), width)

    @cached_property
    def _starts(self) -> Indexes:
        return np.bincount(self.rows + 1, minlength=self.height + 1).cumsum()

    def row_sums(self) -> Floats:
        return np.bincount(self.rows, self.values, self.height).astype(float)

    def column_sums(self) -> Floats:
        return np.bincount(self.columns, self.values, self.width).astype(float)

    def column_counts(self) -> Indexes:
        return np.bincount(self.columns, minlength=self.width)

    def later_in_row(self) -> Indexes:
        """For each entry, how many follow it in its row."""
        return self._starts[self.rows + 1] - 1 - np.arange(len(self.rows))

    def valued(self, values: Floats) -> "Sparse":
        return replace(self, values=values)

    def by_row(self, factors: Floats) -> "Sparse":
        return self.valued(self.values * factors[self.rows])

    def by_column(self, factors: Floats) -> "Sparse":
        return self.valued(self.values * factors[self.columns])

    def only(self, entries: Flags | Indexes) -> "Sparse":
        return Sparse(self.rows[entries], self.columns[entries], self.values[entries], self.height, self.width)

    def unit(self) -> "Sparse":
        """Each row at length one."""
        lengths = np.sqrt(self.valued(self.values**2).row_sums())
        return self.by_row(1 / np.where(lengths > 0, lengths, 1))

    def strongest(self, most: int) -> "Sparse":
        """Each row's largest entries. Rounding keeps the last bit of a logarithm from deciding a tie."""
        by_value = stable_order(np.unique(self.values.round(9), return_inverse=True)[1])
        return self.only(by_value[stable_order(self.rows[by_value])][self.later_in_row() < most])

    def transposed(self) -> "Sparse":
        order = stable_order(self.columns)
        return Sparse(self.columns[order], self.rows[order], self.values[order], self.width, self.height)

    def summed(self) -> "Sparse":
        """With one entry in each place."""
        places, at = np.unique(self.rows * self.width + self.columns, return_inverse=True)
        values = np.bincount(at, self.values, len(places)).astype(float)
        return Sparse(places // self.width, places % self.width, values, self.height, self.width)

    def take(self, rows: Indexes) -> "Sparse":
        """Those rows, numbered from zero."""
        sizes, entries = self._entries(rows)
        numbers = np.repeat(np.arange(len(rows)), sizes)
        return Sparse(numbers, self.columns[entries], self.values[entries], len(rows), self.width)

    def __matmul__(self, other: "Sparse") -> "Sparse":
        """The product, with an entry for each term of each sum."""
        sizes, entries = other._entries(self.columns)
        values = np.repeat(self.values, sizes) * other.values[entries]
        return Sparse(np.repeat(self.rows, sizes), other.columns[entries], values, self.height, other.width)

    def _entries(self, rows: Indexes) -> tuple[Indexes, Indexes]:
        sizes = self._starts[rows + 1] - self._starts[rows]
        return sizes, np.repeat(self._starts[rows] - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())


def stable_order(numbers: Indexes) -> Indexes:
    """A stable `argsort` of numbers from 0 up. With its place in its low bits, each can take NumPy's fastest sort."""
    bits = len(numbers).bit_length()
    return np.sort(numbers << bits | np.arange(len(numbers))) & ((1 << bits) - 1)


def largest(table: Floats, most: int, digits: int) -> Indexes:
    """The columns of each row's largest cells when rounded, in order. Of equal cells, the first comes first."""
    width = table.shape[1]
    keys = np.rint(table * -(10.0**digits)).astype(np.int64) * width + np.arange(width)
    best = np.partition(keys, most, axis=1)[:, :most] if most < width else keys
    return np.asarray(np.sort(best, axis=1) % width)


def row_numbers(lists: Sequence[Sized]) -> Indexes:
    """For each item of each list, the list's number."""
    return np.repeat(np.arange(len(lists)), np.array([len(each) for each in lists], np.int64))
