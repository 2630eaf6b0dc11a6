"""Estimates the calls and tokens of an LLM run before it starts."""

import math
from collections import Counter

from librarian.features.llm.asking import batches, question
from librarian.features.llm.plan import Plan
from librarian.features.llm.prompt import message
from librarian.features.llm.replies import FORMS, preamble
from librarian.features.llm.results import Kind
from librarian.features.llm.subjects import Subject
from librarian.model.reply import Row
from librarian.settings import Llm

_CHARACTERS_A_TOKEN = 3  # Code takes more tokens than prose, and an estimate should err on the high side.
_REPLY_SHARE = 0.5  # Of the room that a reply is given. A guess: few subjects fill every section.
_SUMMARY_TOKENS = {
    Kind.COMPONENT: 90,
    Kind.SYSTEM: 170,
}  # The longest text that the level below is asked for, and tags.


def estimate(plan: Plan, settings: Llm, complete: bool) -> list[Row]:
    """A row for each kind. What rests on texts that are not written yet is taken to need redoing."""
    due = [subject for stage in plan.summaries(complete) for subject in stage]
    due += [subject for stage in plan.narratives() for subject in stage] if complete else []
    costs = {kind: _measured(kind, [each for each in due if each.kind == kind]) for kind in Kind}

    entities = {each.id for each in due if each.kind == Kind.ENTITY}
    components = {each.id for each in due if each.kind == Kind.COMPONENT}
    if above := [row for row in plan.components if entities.intersection(row["core"]) or row["id"] in components]:
        summaries = sum(len(row["core"]) for row in above)
        costs[Kind.COMPONENT] = _guessed(Kind.COMPONENT, len(above), summaries * _SUMMARY_TOKENS[Kind.COMPONENT])
        for kind in (Kind.SYSTEM, Kind.FEATURES) if complete else (Kind.SYSTEM,):
            costs[kind] = _guessed(kind, 1, len(plan.components) * _SUMMARY_TOKENS[Kind.SYSTEM])
    if entities and settings.second_model:
        first = costs[Kind.ENTITY]
        costs[Kind.OPINION] += _guessed(Kind.OPINION, len(entities), first["input_tokens"] + first["output_tokens"])
    return [{"kind": kind, "model": settings.model(FORMS[kind].tier), **cost} for kind, cost in costs.items() if cost]


def _measured(kind: Kind, subjects: list[Subject]) -> Counter[str]:
    sizes = [len(message(*question(batch))) for batch in batches(subjects)]
    return _cost(kind, len(subjects), len(sizes), sum(sizes) // _CHARACTERS_A_TOKEN) if sizes else Counter()


def _guessed(kind: Kind, subjects: int, evidence_tokens: int) -> Counter[str]:
    return _cost(kind, subjects, math.ceil(subjects / FORMS[kind].batch), evidence_tokens)


def _cost(kind: Kind, subjects: int, calls: int, evidence_tokens: int) -> Counter[str]:
    return Counter(
        subjects=subjects,
        calls=calls,
        input_tokens=evidence_tokens + calls * len(preamble(kind)) // _CHARACTERS_A_TOKEN,
        output_tokens=int(subjects * FORMS[kind].tokens * _REPLY_SHARE),
    )
