"""The step that loads answers, ratings and corrections from the ledger into the snapshot."""

from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.features.feedback.answers import dialogue_rows
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.store.ledger import NOTE, Ledger
from librarian.store.note_quotes import with_corrections


@step(Stage.OBSERVE, Domain.TRIBAL, sources=(Source.DIALOGUE,))
def librarian_dialogue(context: Context) -> None:
    """Each answer of `ask` and `explain`, with its rating and its correction."""
    stored, last = Ledger(context.observed.repository), context.observed.dialogue_number
    notes = [entry for entry in stored.entries(kind=NOTE) if entry.number <= last]
    context.db.replace("librarian_dialogue", dialogue_rows(list(with_corrections(stored.dialogue(last), notes))))
