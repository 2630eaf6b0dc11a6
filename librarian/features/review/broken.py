"""What a change broke: references to names that are gone, calls that no longer fit, and files that no longer parse."""

from collections.abc import Iterator

from librarian.features.review.changes.breaks import Break
from librarian.features.review.changes.entities import EntityChange
from librarian.features.review.changes.signatures import calls_at, fits
from librarian.features.review.comparison import Comparison
from librarian.features.review.findings import Finding, Level
from librarian.languages.facts import FUNCTION_KINDS
from librarian.model.entity import ID_SEPARATOR
from librarian.shipped import sql

_VERBS = {"call": "Calls", "import": "Imports", "export": "Re-exports"}
_COUNTED = ("python", "go", "typescript", "rust", "c")  # One function has one parameter list, and calls must match it.


def broken(comparison: Comparison) -> list[Finding]:
    fates = {one.old.id: one for one in comparison.entities if one.old and one.how in ("removed", "renamed", "moved")}
    moves = {one.old.path: one.path for one in comparison.change.files if one.old and one.status == "renamed"}
    found = [_reference(one, fates.get(one.target), moves) for one in comparison.breaks]
    return [*found, *_unfit_calls(comparison), *_syntax(comparison)]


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


def _unfit_calls(comparison: Comparison) -> Iterator[Finding]:
    """For review and no more: a decorator may supply an argument."""
    changed = {
        one.new.id: (one.old, one.new)
        for one in comparison.entities
        if one.how in ("signature", "default") and one.old and one.new and one.new.definition.kind in FUNCTION_KINDS
        if one.new.file.source.language in _COUNTED and len(one.new.file.shapes_of(one.new.key)) == 1
    }
    for path, text, calls in comparison.reading.db.tuples(sql("queries/review/calls_to"), ids=list(changed)):
        lines = text.split("\n")
        for call in calls:
            old, new = changed[call["target"]]
            language, [(shape, definition)] = new.file.source.language, new.file.shapes_of(new.key).items()
            arguments = calls_at(lines, call["line"], call["name"], language)
            if arguments is None or fits(shape, arguments, language):
                continue
            if any(fits(before, arguments, language) for before in old.file.shapes_of(old.key)):
                message = f"This call to {call['name']} no longer fits: {definition.signature}"
                yield Finding("review", "unfit-call", path, call["line"], message)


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
