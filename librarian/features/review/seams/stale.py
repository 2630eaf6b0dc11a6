"""What was in the base's graph and is gone from the head's, while its users stand with the old name."""

from collections.abc import Sequence

from librarian.features.review.comparison import Comparison
from librarian.features.review.findings import Finding, in_order
from librarian.features.review.seams import links, routes, settings, tables
from librarian.features.review.seams.lines import Lines
from librarian.features.review.seams.paths import stale_paths
from librarian.repositories.declarations import reads

# Each with the tables that it reads, in the base and in the head.
_SEAMS = (
    (tables.may_be_lost, tables.stale, ("models", "files")),
    (routes.may_be_lost, routes.stale, ("routes", "route_clients")),
    (links.may_be_lost, links.stale, ("framework_links",)),
    (settings.may_be_lost, settings.stale, ("setting_places", "files")),
)


@reads("entities", *(name for *_, names in _SEAMS for name in names))
def stale_uses(comparison: Comparison, known: Sequence[Finding]) -> list[Finding]:
    """One finding to a line, and none where a `known` one blocks already."""
    if not comparison.change.files or not comparison.change.base:
        return []
    lines, found = Lines(comparison), list[Finding]()
    # Indexing the base takes seconds, which a hook should spend only on a change that can have lost something.
    if needed := {stale: names for may_be_lost, stale, names in _SEAMS if may_be_lost(lines)}:
        with comparison.open_base({name for names in needed.values() for name in names}) as base:
            found += [one for stale in needed for one in stale(lines, base.db)]
    said = {(one.path, one.line) for one in known if one.level == "block"}
    firsts: dict[tuple[str | None, int | None], Finding] = {}
    for one in in_order([*found, *stale_paths(lines)]):
        firsts.setdefault((one.path, one.line), one)
    kept = [one for place, one in firsts.items() if place not in said]
    return sorted(kept, key=lambda one: (one.path or "", one.line or 0))
