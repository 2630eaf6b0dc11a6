"""Source excerpts (level 3) for `context`: whole definitions, or the most relevant lines of a long one."""

from collections import Counter
from collections.abc import Sequence, Set

from librarian.features.context.budget import Page, cost
from librarian.features.context.levels import Levels, holds
from librarian.features.context.questions import Question, StrategyLimits
from librarian.model.reply import Row
from librarian.store.terms import terms
from librarian.text import printable

_LONGEST_LINE = 400  # Characters of a line that are searched.
_SHORTEST = 800  # Characters. Less of a definition is a few lines that mean nothing alone.
_SHORTEST_WHOLE = 100  # A heading and a line.
_SCREENFUL = 2400  # Characters. A larger type or file is shown by those of its members that match.
_ROOM_EACH = 800  # Characters for each entity that is considered, lest weak hits fill the room because they are small.
_EXCERPTED = 10  # Further down the ranking, what does not fit whole keeps only its summary.
_PROSE_SHARE = 0.2  # Of the room, unless the question is one that pages answer.
_LINE_NUMBERS = 20  # Characters by which the heading of a part may be longer than that of the whole.


def add_source(
    page: Page, levels: Levels, entities: list[Row], question: Question, limits: StrategyLimits, room: float
) -> None:
    """In the order of `entities`, for at most `room` characters. No line is shown twice."""
    pieces: list[Row] = []
    largest = max(room * limits.largest, _SCREENFUL)
    for_prose = room if question.is_beyond_code or (entities and _is_prose(entities[0])) else room * _PROSE_SHARE
    for place, entity in enumerate(entities[: max(_EXCERPTED, int(room) // _ROOM_EACH)]):
        files = {row["path"] for row in pieces} | {entity["path"]}
        if len(files) > limits.files or any(holds(row, entity) or holds(entity, row) for row in pieces):
            continue
        most = min(room, largest * (2 if place == 0 else 1), for_prose if _is_prose(entity) else room)
        if most < _SHORTEST_WHOLE:
            continue
        row = levels.source(entity)
        has_matching_parts = not entity["complexity"] and any(
            holds(entity, other) for other in entities if other is not entity
        )
        if has_matching_parts and len(row["text"]) > (most if place == 0 else min(most, _SCREENFUL)):
            continue
        if len(row["text"]) > most or cost(row) > most:
            # Of a question about a component, no part of a definition matches better than another.
            if place >= _EXCERPTED or most < _SHORTEST or question.kind == "component":
                continue
            frame = cost(row | {"text": "", "is_partial": True}) + _LINE_NUMBERS
            part = best_lines(
                row["text"].split("\n"), question.terms, min(most, largest if place == 0 else _SCREENFUL) - frame
            )
            row = levels.source(entity, (row["start_line"] + part.start, row["start_line"] + part.stop - 1))
        if row["text"].strip() and (price := page.add(row, most)):
            pieces.append(row)
            room -= price
            for_prose -= price if _is_prose(entity) else 0


def _is_prose(entity: Row) -> bool:
    return bool(entity["kind"] == "heading")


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
