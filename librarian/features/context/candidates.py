"""Ranks the entities that are relevant to a question."""

import math
from collections import Counter

from librarian.features.context.levels import Levels, holds
from librarian.features.context.questions import Question, StrategyLimits
from librarian.features.search.answer import search
from librarian.features.search.matches import Filters
from librarian.model.entity import Role
from librarian.model.gap import Gap
from librarian.model.reply import Row

_HITS = 150  # Their summaries alone would fill the default budget.
_WEAKEST = 0.25  # Of the best score. Below it a hit shares a common word or two with the query, and only takes room.
_BESIDE_CODE = 0.7  # A page repeats a question's words more often than the code that answers it does.
_PER_DOUBLING = (
    0.04  # Of a function's lines. Scores lie close, and a one-line wrapper has less to tell than its target.
)
_NEIGHBOURS = 8
_EXACT = 1  # Only a definition of exactly the name that was asked for scores this much.


def candidates(levels: Levels, query: str, question: Question, limits: StrategyLimits) -> tuple[list[Row], list[Gap]]:
    """As rows of level 2."""
    if question.kind in ("overview", "component"):
        central = levels.central(question.components or list(levels.components))
        return list(levels.entities(central[:_HITS]).values()), []
    reply = search(levels.reading, query, "entity", Filters(), _HITS)
    hits, gaps = reply.results, [gap for gap in reply.gaps if gap.category != "language"]
    if not hits:
        return [], [
            *gaps,
            Gap("search", "high", (), "Nothing indexed matches the query.", "Try other words, or a name"),
        ]
    exact = [hit for hit in hits if hit["score"] >= _EXACT]
    ranked = [*exact, *_ranked([hit for hit in hits if hit["score"] < _EXACT], question, limits)]
    relations: dict[str, str] = {}
    for hit in reversed((exact or ranked)[: limits.followed]):
        relations |= dict(list(levels.neighbours(hit).items())[:_NEIGHBOURS])
    # What a named thing calls matters more than what merely shares its words. Otherwise the matches come first.
    ids, first = [hit["id"] for hit in ranked], len(exact) or 2 * limits.files
    members = [id for hit in exact[:1] for id in levels.members(hit)[:_HITS]]
    rows = levels.entities(list(dict.fromkeys([*ids[:first], *members, *relations, *ids[first:]])))
    return [row | {"relation": relations.get(id, "")} for id, row in rows.items()], gaps


def _ranked(hits: list[Row], question: Question, limits: StrategyLimits) -> list[Row]:
    """Search's order, with code before pages, the members of a type drawn towards it, and files taking turns."""
    own = {hit["id"]: hit["score"] * _weight(hit, question) for hit in hits}
    spans = [hit | {"start_line": hit["line"]} for hit in hits if hit["kind"] not in ("file", "heading")]
    scores = dict(own)
    for hit in spans:
        best_holder = max(own[other["id"]] for other in spans if holds(other, hit))
        scores[hit["id"]] = (own[hit["id"]] + best_holder) / 2
    seen: Counter[str] = Counter()
    worth, least = {}, max(scores.values(), default=0) * _WEAKEST
    for hit in sorted(hits, key=lambda hit: -scores[hit["id"]]):
        if scores[hit["id"]] >= least:
            worth[hit["id"]] = scores[hit["id"]] * limits.repeat ** seen[hit["path"]]
            seen[hit["path"]] += 1
    return sorted((hit for hit in hits if hit["id"] in worth), key=lambda hit: -worth[hit["id"]])


def _weight(hit: Row, question: Question) -> float:
    lines = hit["end_line"] - hit["line"] + 1 if hit["kind"] in ("function", "method") else 1
    role = 1 if question.is_beyond_code or hit["role"] == Role.SOURCE else _BESIDE_CODE
    return role * (1 + _PER_DOUBLING * math.log2(lines))
