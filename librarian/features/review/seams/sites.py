"""Quick signs, from the changed files alone, that a change may have taken a name away."""

import re
from collections import Counter

from librarian.features.review.changes.parsed import Parsed
from librarian.features.review.comparison import Comparison
from librarian.model.entity import Role


def loses_site(comparison: Comparison, kinds: str) -> bool:
    """Whether source code no longer has some match of a pattern whose kind fits the expression."""

    def sites(file: Parsed | None) -> Counter[str]:
        found = (one for one in (file.facts.pattern_matches if file else ()) if re.fullmatch(kinds, one.kind))
        return Counter(repr((one.kind, one.owner, one.operation, one.name, one.parts)) for one in found)

    return any(
        sites(pair.old) - sites(pair.new)
        for pair in comparison.pairs
        if pair.old and comparison.role(pair.old.source) != Role.TEST
    )


def lost_names(comparison: Comparison) -> set[str]:
    """Of the definitions that are removed, renamed or moved."""
    lost = (one.old for one in comparison.own_entities if one.old and one.how in ("removed", "renamed", "moved"))
    return {one.definition.name for one in lost}
