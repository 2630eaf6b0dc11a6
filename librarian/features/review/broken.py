"""What a change broke: references to names that are gone, what a compiler would refuse, and new syntax errors."""

from collections.abc import Iterator

from librarian.features.review.changes.breaks import Break
from librarian.features.review.changes.entities import EntityChange
from librarian.features.review.comparison import Comparison
from librarian.features.review.data_files import damaged
from librarian.features.review.findings import Finding, Level
from librarian.features.review.judging.change import Judgement
from librarian.features.review.seams.stale import stale_uses
from librarian.model.entity import ID_SEPARATOR
from librarian.repositories.declarations import reads

_VERBS = {"call": "Calls", "import": "Imports", "export": "Re-exports"}


@reads(Comparison, stale_uses)
def broken(comparison: Comparison, judged: Judgement | None = None) -> list[Finding]:
    fates = {one.old.id: one for one in comparison.entities if one.old and one.how in ("removed", "renamed", "moved")}
    moves = {one.old.path: one.path for one in comparison.change.files if one.old and one.status == "renamed"}
    found = [_reference(one, fates.get(one.target), moves) for one in comparison.breaks]
    found += (judged or Judgement(comparison)).findings
    return [*found, *stale_uses(comparison, found), *_syntax(comparison), *damaged(comparison)]


def _reference(one: Break, fate: EntityChange | None, moves: dict[str, str]) -> Finding:
    path, separator, _ = one.target.partition(ID_SEPARATOR)
    if fate and fate.new:
        became = f"is now {fate.new.definition.name}" if fate.how == "renamed" else f"moved to {fate.new.id}"
    elif not separator:
        became = f"moved to {moves[path]}" if path in moves else "is deleted"
    else:
        became = f"is gone from {one.holder}"
    doubt = f" It may still work: {one.doubt}." if one.doubt else ""
    message = f"{_VERBS.get(one.kind, 'Uses')} {one.name}, which {became}.{doubt}"
    return Finding("review" if one.doubt else "block", "broken-reference", one.path, one.line, message)


def _syntax(comparison: Comparison) -> Iterator[Finding]:
    """For review and no more: the grammar may be behind the language."""
    for pair in comparison.pairs:
        if pair.new and pair.is_newly_broken and comparison.role(pair.new.source) in ("source", "test"):
            known = {pair.old.source.lines[one.line - 1] for one in pair.old.facts.problems} if pair.old else set()
            problems, lines = pair.new.facts.problems, pair.new.source.lines
            first = next((one for one in problems if lines[one.line - 1] not in known), problems[0])
            # A file that the grammar already stumbled on shows more of the grammar than of the change.
            level: Level = (
                "note" if known or (not pair.old and comparison.role(pair.new.source) == "test") else "review"
            )
            yield Finding(level, "syntax", pair.new.path, first.line, f"It does not parse here: {first.description}.")
