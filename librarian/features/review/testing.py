"""The tests to run for a diff."""

from librarian.features.review.comparison import Comparison
from librarian.features.test_selection.answer import Selection, select_tests, selection_reply
from librarian.model.reply import Reply
from librarian.repositories.declarations import reads


@reads(Comparison, select_tests)
def tests_for(comparison: Comparison, limit: int) -> Selection:
    """A change to comments and layout alone selects none. What a change broke selects those that reach the break."""
    if not comparison.change.files:
        return Selection([], [], [], 0, 0)
    compared = [
        pair
        for pair in comparison.pairs
        if pair.old and pair.new and pair.old.path == pair.new.path and pair.new.semantics
        if not (pair.is_unreadable or pair.is_newly_broken)
    ]
    narrowed = {pair.new.path for pair in compared if pair.new}
    entities = [each for one in comparison.entities if one.latest.file.path in narrowed for each in one.latest.ids]
    entities += [pair.new.path for pair in compared if pair.new and pair.is_top_level_changed]
    entities += [one.source for one in comparison.breaks]
    return select_tests(comparison.reading, list(dict.fromkeys(entities)), sorted(comparison.touched - narrowed), limit)


@reads(tests_for, selection_reply)
def tests_of_change(comparison: Comparison, limit: int) -> Reply:
    return selection_reply(comparison.reading, tests_for(comparison, limit), comparison.described())
