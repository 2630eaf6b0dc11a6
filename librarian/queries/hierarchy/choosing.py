"""`context`: the most useful rows of all four levels that fit a budget."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from librarian.errors import BadInput
from librarian.model.gap import Gap
from librarian.model.reply import Reply, Row
from librarian.queries.hierarchy.budget import CHARACTERS_PER_TOKEN, COMPONENT, ENTITY, SOURCE, Page, cost, shortened
from librarian.queries.hierarchy.excerpts import best_lines
from librarian.queries.hierarchy.levels import Levels
from librarian.queries.hierarchy.questions import SHARES, Question, classify
from librarian.queries.reading import Reading
from librarian.queries.search import Filters, search

Strategy = Literal["balanced", "breadth", "depth"]

DEFAULT_BUDGET = 8000
_HITS = 150
_WEAKEST = 0.25  # Of the best score. Below it a hit shares a common word or two with the query, and only takes room.
_HINT_CHARACTERS, _HINT_SHARE = 320, 0.1  # Three commands, where the budget can spare them.
_SYSTEM_CHARACTERS = 240  # However small its share, the system gets a sentence.
_TOKENS_PER_SUMMARY = 400  # The specification's 20 entities, at the default budget.
_SHORTEST_EXCERPT = 400  # Characters. Less is a few lines that mean nothing alone.
_SMALL_TYPE = 1600  # Characters. A larger class or file is shown by those of its members that match.
_NEIGHBOURS = 8


@dataclass(frozen=True)
class Taste:
    components: int
    files: int  # That source comes from.
    repeat: float  # What a hit's score is multiplied by for each better hit in its file.
    largest: float  # The share of the room for source that one piece may take. The first may take twice that.
    summaries: float  # Scales the number of entity summaries.
    followed: int  # How many of the best hits bring their callers and callees.


# `repeat` and `largest` of `balanced` are compared in docs/hierarchy.md. The others are what the names promise.
TASTES: dict[Strategy, Taste] = {
    "balanced": Taste(components=3, files=10, repeat=0.85, largest=0.3, summaries=1, followed=1),
    "breadth": Taste(components=10, files=10, repeat=0.5, largest=0.15, summaries=3, followed=0),
    "depth": Taste(components=1, files=3, repeat=1, largest=0.5, summaries=0.5, followed=2),
}


def context(
    reading: Reading, query: str, budget: int = DEFAULT_BUDGET, level: int = SOURCE, strategy: Strategy = "balanced"
) -> Reply:
    """Rows from the top down to `level`. The reply adds `budget`, the rows' `tokens`, and the `question_kind`."""
    if budget < 1:
        raise BadInput("The budget must be at least 1 token")
    levels, taste = Levels(reading), TASTES[strategy]
    question = classify(query, levels.components, reading.repository.name)
    entities, gaps = _candidates(levels, query, question, taste) if level >= COMPONENT else ([], [])
    components = _components(levels, question, entities, taste) if level >= COMPONENT else []
    entities = entities if level >= ENTITY else []

    characters = budget * CHARACTERS_PER_TOKEN
    page = Page(characters - min(_HINT_CHARACTERS, int(characters * _HINT_SHARE)))
    shares = SHARES[question.kind][: level + 1]
    room = [page.left * share / sum(shares) for share in shares] + [0] * (SOURCE - level)
    if system := shortened(levels.system, min(page.left, max(_SYSTEM_CHARACTERS, int(room[0])))):
        page.add(system, page.left)
    for component in components:
        room[COMPONENT] -= page.add(component, room[COMPONENT])
    # What a level leaves of its share goes to source, and what source leaves, to summaries.
    wanted = max(3, round(budget * taste.summaries / _TOKENS_PER_SUMMARY))
    if room[SOURCE]:
        kept = min(
            room[ENTITY] * max(1, taste.summaries), sum(map(cost, entities[:wanted])), page.left - room[SOURCE] / 2
        )
        _add_source(page, levels, entities, question, taste, page.left - max(0, kept))
    shown = [row for row in page.rows if row["level"] == SOURCE and not row["is_partial"]]
    rest = [entity for entity in entities if not any(_holds(row, entity) for row in shown)]
    rest = rest[:wanted] if question.kind in ("implementation", "mixed") and level == SOURCE else rest
    missed = [entity for entity in rest if not page.add(entity, page.left)]

    rows = sorted(page.rows, key=lambda row: row["level"])
    left_out = (system is None) + sum(component not in rows for component in components) + len(missed)
    if not rows:
        missing = f"Nothing fits a budget of {budget:,}."
        gaps.append(Gap("budget", "high", (), missing, f"Raise --budget. The default is {DEFAULT_BUDGET:,}"))
    extra = {"budget": budget, "question_kind": question.kind}
    return levels.reply(rows, len(rows) + left_out, gaps, _hints(levels, rows, components, entities), extra)


def _candidates(levels: Levels, query: str, question: Question, taste: Taste) -> tuple[list[Row], list[Gap]]:
    """Summaries of the entities that bear on the question, the best first."""
    if question.kind in ("overview", "component"):
        central = levels.central(question.components or list(levels.components))
        return list(levels.entities(central[:_HITS]).values()), []
    reply = search(levels.reading, query, "entity", Filters(), _HITS)
    hits, gaps = reply.results, [gap for gap in reply.gaps if gap.category not in ("language", "parsing")]
    if not hits:
        return [], [
            *gaps,
            Gap("search", "high", (), "Nothing indexed matches the query.", "Try other words, or a name"),
        ]
    # Only a definition of exactly the name that was asked for scores over 1.
    exact = [hit for hit in hits if hit["score"] > 1]
    best = max((hit["score"] for hit in hits if hit["score"] <= 1), default=0)
    seen: Counter[str] = Counter()
    worth: dict[str, float] = {}
    for hit in hits:
        if hit["score"] >= best * _WEAKEST:
            worth[hit["id"]] = hit["score"] * taste.repeat ** seen[hit["path"]]
            seen[hit["path"]] += 1
    ranked = list(dict.fromkeys([*(hit["id"] for hit in exact), *sorted(worth, key=lambda id: -worth[id])]))
    relations: dict[str, str] = {}
    for hit in reversed(exact[:2] or hits[: taste.followed]):
        relations |= dict(list(levels.neighbours(hit).items())[:_NEIGHBOURS])
    # What a named thing calls matters more than what merely shares its words. Otherwise the matches come first.
    first = len(exact) or taste.files + taste.followed
    rows = levels.entities(list(dict.fromkeys([*ranked[:first], *relations, *ranked[first:]])))
    return [row | {"relation": relations.get(id, "")} for id, row in rows.items()], gaps


def _components(levels: Levels, question: Question, entities: list[Row], taste: Taste) -> list[Row]:
    every = levels.components
    if question.kind == "overview":
        return list(every.values())
    votes: Counter[str] = Counter()
    if question.kind == "component":
        beside = [other for id in question.components for other in (*every[id]["uses"][:1], *every[id]["used_by"])]
    else:
        for place, entity in enumerate(entities[: 2 * taste.components + 4], 1):
            votes[entity["component"]] += 1000 // place
        beside = [id for id, _ in votes.most_common()]
    ids = list(dict.fromkeys([*question.components, *beside]))
    return [every[id] for id in ids[: max(taste.components, len(question.components))]]


def _add_source(page: Page, levels: Levels, entities: list[Row], question: Question, taste: Taste, room: float) -> None:
    """Whole definitions where they fit. Of the best hit, the part that matches if no more does."""
    pieces: list[Row] = []
    largest = room * taste.largest
    for place, entity in enumerate(entities):
        files = {row["path"] for row in pieces} | {entity["path"]}
        if room < _SHORTEST_EXCERPT / 4:
            return
        if len(files) > taste.files or any(_holds(row, entity) or _holds(entity, row) for row in pieces):
            continue
        most = room if place == 0 and largest < _SMALL_TYPE else min(room, largest * (2 if place == 0 else 1))
        row, is_function = levels.source(entity), entity["complexity"] > 0
        has_matching_parts = any(other is not entity and _holds(entity, other) for other in entities)
        if not is_function and has_matching_parts and len(row["text"]) > _SMALL_TYPE:
            continue
        if len(row["text"]) > most or cost(row) > most:
            if place >= 2 or most < _SHORTEST_EXCERPT:
                continue
            heading = cost(row | {"text": "", "is_partial": True})
            part = best_lines(
                row["text"].split("\n"), question.terms, min(most, max(largest, _SMALL_TYPE)) - heading - 20
            )
            row = levels.source(entity, (row["start_line"] + part.start, row["start_line"] + part.stop - 1))
        if row["text"].strip() and (price := page.add(row, most)):
            pieces.append(row)
            room -= price


def _holds(outer: Row, inner: Row) -> bool:
    is_within = outer["start_line"] <= inner["start_line"] and inner["end_line"] <= outer["end_line"]
    return bool(outer["path"] == inner["path"] and is_within)


def _hints(levels: Levels, rows: list[Row], components: list[Row], entities: list[Row]) -> list[str]:
    """The best thing that is not shown in full, what uses the best of all, and its surroundings."""
    whole = [row for row in rows if row["level"] == SOURCE and not row["is_partial"]]
    unseen = [entity for entity in entities if not any(_holds(row, entity) for row in whole)]
    hints = [
        levels.hint("overview", row["id"], *(["--level", str(SOURCE)] if row["complexity"] else []))
        for row in unseen[:1]
    ]
    hints += [levels.hint("callers", row["id"]) for row in entities[:1] if row["complexity"]]
    hints += [levels.hint("overview", row["id"]) for row in components[:1]]
    return hints or [levels.reading.command("overview", "--level", str(COMPONENT))]
