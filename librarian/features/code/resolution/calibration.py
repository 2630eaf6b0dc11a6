"""Turns the measured counts in `precision.json` into each rule's confidence, for each language."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from librarian.features.code.resolution.rules import DISPATCHING, WEAK, Rule
from librarian.model.confidence import Confidence, absent, bounded, measured

DATA = Path(__file__).with_name("precision.json")
ENOUGH_SAMPLES = 30  # With fewer, the 95% interval of even a flawless rule reaches below 0.89.
CONFIDENT = 0.9  # The least precision that is acceptable in any one language.
# A guess is as good as a project's habits allow: one that was right 66 times of 66 in one project missed in the next.
ENOUGH_REPOSITORIES = 3
ENOUGH_IN_EACH = 10  # The fewest flawless edges whose `precision` is above 0.95.
_Z = 1.96


class Count(NamedTuple):
    right: int
    judged: int
    datasets: tuple[str, ...]
    confirmed_by: int = 0  # Repositories in which the rule is precise enough, taken alone.

    @property
    def precision(self) -> float:
        """With half a sample added to each side, so that no rule is ever certain."""
        return round((self.right + 0.5) / (self.judged + 1), 4)

    @property
    def confidence(self) -> Confidence:
        return measured(self.precision, self.judged, ", ".join(self.datasets))

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        share, pull = self.right / self.judged, _Z**2 / self.judged
        spread = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
        low, high = ((share + pull / 2 + sign * spread) / (1 + pull) for sign in (-1, 1))
        return round(max(0.0, low), 4), round(min(1.0, high), 4)


Counts = dict[str, dict[str, Count]]  # By language folder, then by rule.


@cache
def shipped_counts() -> Counts:
    data = json.loads(DATA.read_text(encoding="utf-8"))
    return {folder: {rule: count_of(one) for rule, one in rules.items()} for folder, rules in data.items()}


def count_of(by_repository: Mapping[str, Sequence[int]]) -> Count:
    """From the right and the judged edges of one rule in each repository."""
    counts = [Count(right, judged, (name,)) for name, (right, judged) in by_repository.items()]
    confirming = [one for one in counts if one.judged >= ENOUGH_IN_EACH and one.precision >= CONFIDENT]
    return _pooled(counts)._replace(confirmed_by=len(confirming))


def judge(counts: Counts, folder: str, rule: Rule) -> tuple[bool, Confidence]:
    """Whether the rule's edges are confident in this language, and their confidence."""
    by_language = [rules[rule] for rules in counts.values() if rule in rules]
    if not by_language:
        return rule not in WEAK, absent("The ground truth data has no call resolved by this rule.")
    own, pooled = counts.get(folder, {}).get(rule), _pooled(by_language)
    # How good a guess is depends on the language, so only the language's own data can make one confident.
    is_guess = rule in WEAK - DISPATCHING
    lack = "Too few calls by this rule were checked" if folder in counts else "This language has no ground truth"
    if own and own.judged >= ENOUGH_SAMPLES:
        if not is_guess or own.precision < CONFIDENT or own.confirmed_by >= ENOUGH_REPOSITORIES:
            return own.precision >= CONFIDENT, own.confidence
        lack = f"Fewer than {ENOUGH_REPOSITORIES} repositories confirm this heuristic"
    elif folder in counts and pooled.judged >= ENOUGH_SAMPLES and not (is_guess and pooled.precision >= CONFIDENT):
        return pooled.precision >= CONFIDENT, pooled.confidence
    sound = [count for count in by_language if is_guess or count.judged >= ENOUGH_SAMPLES] or [pooled]
    low, high = min(count.interval[0] for count in sound), max(count.interval[1] for count in sound)
    basis = f"{lack}: the rule's 95% intervals in the languages that were measured."
    return rule not in WEAK or (low >= CONFIDENT and not is_guess), bounded(low, high, basis)


def _pooled(counts: Iterable[Count]) -> Count:
    right, judged, datasets, _ = zip(*counts, strict=True)
    return Count(sum(right), sum(judged), tuple(sorted({name for names in datasets for name in names})))
