"""`context`: the most useful rows of all four levels that fit a budget."""

from collections import Counter

from librarian.colours import without_colours
from librarian.errors import BadInput
from librarian.features.context.budget import CHARACTERS_PER_TOKEN, COMPONENT, ENTITY, SOURCE, Page, cost, shortened
from librarian.features.context.candidates import candidates
from librarian.features.context.excerpts import add_source
from librarian.features.context.levels import Levels, holds
from librarian.features.context.overview import overview
from librarian.features.context.questions import LIMITS, SHARES, Question, Strategy, StrategyLimits, classify
from librarian.features.methods.catalog import fitting_pack
from librarian.features.search.answer import search
from librarian.model.command import Command
from librarian.model.gap import Gap
from librarian.model.reply import Reply, Row
from librarian.repositories.declarations import reads
from librarian.repositories.reading import Reading

DEFAULT_BUDGET = 8000
_HINT_CHARACTERS, _HINT_SHARE = 320, 0.1  # Three commands, where the budget can spare them.
_SYSTEM_CHARACTERS = 240  # However small its share, the system gets a sentence.
_TOKENS_PER_SUMMARY = 400  # Gives 20 entity summaries at the default budget.
_FEWEST_SUMMARIES = 3
_VOTERS = 3  # For each component that is shown, so many of the best hits help to choose it.


@reads(overview, search)
def context(
    reading: Reading, query: str, budget: int = DEFAULT_BUDGET, level: int = SOURCE, strategy: Strategy = "balanced"
) -> Reply:
    """Rows from the top down to `level`. The reply adds `budget`, the rows' `tokens`, and the `question_kind`."""
    if budget < 1:
        raise BadInput("The budget must be at least 1 token")
    query, levels, limits = without_colours(query), Levels(reading), LIMITS[strategy]
    question = classify(query, levels.components, reading.repository.name)
    entities, gaps = candidates(levels, query, question, limits) if level >= COMPONENT else ([], [])
    components = _components(levels, question, entities, limits) if level >= COMPONENT else []
    entities = entities if level >= ENTITY else []

    characters = budget * CHARACTERS_PER_TOKEN
    page = Page(characters - min(_HINT_CHARACTERS, int(characters * _HINT_SHARE)))
    shares = SHARES[question.kind][: level + 1]
    room = [page.left * share / sum(shares) for share in shares] + [0] * (SOURCE - level)
    if system := shortened(levels.system, min(page.left, max(_SYSTEM_CHARACTERS, int(room[0])))):
        page.add(system, page.left)
    for component in components:
        if component["id"] not in question.components:
            room[COMPONENT] -= page.add(component, room[COMPONENT])
        elif asked_about := shortened(component, page.left):
            room[COMPONENT] -= page.add(asked_about, page.left)
    # What a level leaves of its share goes to source, and what source leaves, to summaries.
    is_survey = question.kind in ("overview", "component") or level < SOURCE
    wanted = (
        len(entities) if is_survey else max(_FEWEST_SUMMARIES, round(budget * limits.summaries / _TOKENS_PER_SUMMARY))
    )
    if room[SOURCE]:
        kept = min(
            room[ENTITY] * max(1, limits.summaries), sum(map(cost, entities[:wanted])), page.left - room[SOURCE] / 2
        )
        add_source(page, levels, entities, question, limits, page.left - max(0, kept))
    whole = [row for row in page.rows if row["level"] == SOURCE and not row["is_partial"]]
    unseen = [entity for entity in entities if not any(holds(row, entity) for row in whole)]
    missed = [entity for entity in unseen[:wanted] if not page.add(entity, page.left)]

    rows = sorted(page.rows, key=lambda row: row["level"])
    left_out = 1 + len(components) - sum(row["level"] < ENTITY for row in rows) + len(missed)
    if not rows:
        missing = f"Nothing fits a token budget of {budget:,}."
        gaps.append(Gap("budget", "high", (), missing, f"Raise --budget. The default is {DEFAULT_BUDGET:,}"))
    extra = {"budget": budget, "question_kind": question.kind}
    hints = _hints(levels, components, entities, unseen)
    if pack := fitting_pack(query) or ("onboard" if question.kind == "overview" else None):
        subject = [row["id"] for row in entities[:1] if question.kind == "implementation" and row["id"][0] != "-"]
        hints = [*hints[:2], reading.command("method", pack, *subject)]
    return levels.reply(rows, len(rows) + left_out, gaps, hints, extra)


def _components(levels: Levels, question: Question, entities: list[Row], limits: StrategyLimits) -> list[Row]:
    every = levels.components
    if question.kind == "overview":
        return list(every.values())
    votes: Counter[str] = Counter()
    if question.kind == "component":
        beside = [other for id in question.components for other in (*every[id]["uses"][:1], *every[id]["used_by"])]
    else:
        for place, entity in enumerate(entities[: _VOTERS * limits.components], 1):
            votes[entity["component"]] += 1000 // place
        # That some tests or pages match says little about where one is.
        beside = [id for id, _ in votes.most_common() if every[id]["source_files"] or id == entities[0]["component"]]
    ids = list(dict.fromkeys([*question.components, *beside]))
    return [every[id] for id in ids[: max(limits.components, len(question.components))]]


def _hints(levels: Levels, components: list[Row], entities: list[Row], unseen: list[Row]) -> list[Command]:
    """The best thing that is not shown in full, what uses the best of all, and its surroundings."""
    hints = [
        levels.hint("overview", row["id"], *(["--level", str(SOURCE)] if row["complexity"] else []))
        for row in unseen[:1]
    ]
    hints += [levels.hint("callers", row["id"]) for row in entities[:1] if row["complexity"]]
    hints += [levels.hint("overview", row["id"]) for row in components[:1]]
    return hints or [levels.reading.command("overview", "--level", str(COMPONENT))]
