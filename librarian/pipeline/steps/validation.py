"""Steps that check what people have said against the code."""

import functools
import json

from librarian.analysis.notes import NOTE, validated_rows
from librarian.model.staleness import Domain
from librarian.pipeline.context import Context
from librarian.pipeline.step import Stage, step
from librarian.shipped import sql
from librarian.text import lines_of


@step(Stage.VALIDATE, Domain.TRIBAL, reads=("ledger", "contents", "file_history"))
def notes(context: Context) -> None:
    """Each note, with where its citations are now, or the defeater that says that they have changed."""

    @functools.cache
    def locate(path: str) -> tuple[str, list[str]] | None:
        found = context.db.tuples(sql("queries/file_today"), path=path)
        return next(((today, lines_of(text)) for today, text in found), None)

    stored = context.db.tuples("SELECT id, subject, body FROM ledger WHERE kind = $kind ORDER BY number", kind=NOTE)
    rows = validated_rows([(note_id, subject, json.loads(body)) for note_id, subject, body in stored], locate)
    context.db.replace("notes", [tuple(row.values()) for row in rows])
