"""The step that files recorded outcomes under today's paths. Every reply reads it, so it waits for no history table."""

import json

from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.shipped import sql


@step(Stage.VALIDATE, Domain.RISK, reads=("ledger", "file_roles"), sources=(Source.GIT,))
def outcomes(context: Context) -> None:
    """Each outcome recorded with `feedback`, once per affected file, under the file's current path. `streak` counts the
    file's failures since its last success.
    """
    moved = []
    if gone := context.db.column(sql("queries/history/vanished_outcome_paths")):
        from librarian.features.history.moved_paths import moved_paths

        moved = moved_paths(context, set(gone))
    pairs = [{"path_then": old, "path": new} for old, new in moved]
    context.db.replace_with_query("outcomes", sql("queries/history/outcomes"), moved=json.dumps(pairs))
