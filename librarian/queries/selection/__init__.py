"""Which tests to run for a change. docs/test-selection.md describes the method."""

from librarian.queries.selection.answer import Selection, select_for_targets, select_tests, selection_reply

__all__ = ["Selection", "select_for_targets", "select_tests", "selection_reply"]
