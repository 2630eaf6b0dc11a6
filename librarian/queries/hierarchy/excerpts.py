"""The part of a long definition that bears most on a question."""

from collections import Counter
from collections.abc import Sequence, Set

from librarian.analysis.terms import terms
from librarian.text import printable

_LONGEST_LINE = 400  # Characters of a line that are searched.


def best_lines(lines: Sequence[str], wanted: Set[str], characters: float) -> range:
    """The run of lines that fits and has most of the wanted terms. A term that is rare here counts for more."""
    found = [wanted & set(terms(line[:_LONGEST_LINE]).split()) for line in lines]
    spread = Counter(term for each in found for term in each)
    worth = [sum(1000 // spread[term] for term in each) for each in found]
    widths = [len(printable(line.expandtabs(4))) + 1 for line in lines]
    best, ties, start, width, value = -1, [range(0)], 0, 0, 0
    for end in range(len(lines)):
        width, value = width + widths[end], value + worth[end]
        while start <= end and width > characters:
            width, value, start = width - widths[start], value - worth[start], start + 1
        is_full = end + 1 == len(lines) or width + widths[end + 1] > characters
        if not is_full or start > end:
            continue
        if value > best:
            best, ties = value, [range(start, end + 1)]
        elif value == best and start < ties[0].stop:
            ties.append(range(start, end + 1))
    # Of the runs that hold the same matches, the middle one has them in its middle.
    return ties[len(ties) // 2 if best > 0 else 0]
