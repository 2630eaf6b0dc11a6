"""Returns tables and query results as pandas DataFrames, keeping their column types."""

from collections.abc import Iterable
from contextlib import closing
from typing import TYPE_CHECKING, Any

import duckdb

from librarian.errors import BadInput
from librarian.features.tables.export import table_gaps, table_query
from librarian.features.tables.tables_read import needs_of
from librarian.features.tables.user_sql_child import cause, only_select, open_for, seal
from librarian.repositories.masked_lines import UNPLACED
from librarian.repositories.reading import Reading
from librarian.sources.secrets import MASK
from librarian.store.database import CONFIG, quoted

if TYPE_CHECKING:
    import pandas


def table_frame(reading: Reading, table: str) -> "pandas.DataFrame":
    query, step = table_query(reading, table), reading.snapshot.manifest.steps.get(table)
    if step and step.order:
        query = f"SELECT * FROM {quoted(table)} AS whole_row ORDER BY {step.order}, whole_row"
    frame = reading.db.connection.execute(query).df()
    return _marked(frame, reading, table if step else "files", [table])


def query_frame(reading: Reading, query: str, values: dict[str, Any]) -> "pandas.DataFrame":
    """On a connection of its own, since sealing one cannot be undone."""
    snapshot, config = reading.snapshot, CONFIG | {"temp_directory": ""}
    try:
        opened = open_for(query, snapshot.folder, snapshot.manifest.parts, snapshot.manifest.tables, config)
        with closing(opened) as connection:
            seal(connection)
            statement = only_select(connection, query)
            tables = needs_of(connection, statement.query).tables
            frame = connection.execute(statement, values).df()
    except (duckdb.Error, ValueError) as error:
        raise BadInput(cause(error)) from error
    return _marked(frame, reading, "files", tables)


def _marked(frame: "pandas.DataFrame", reading: Reading, step: str, tables: Iterable[str]) -> "pandas.DataFrame":
    has_mask = any(MASK in str(value) for value in frame.select_dtypes(exclude="number").to_numpy().flat)
    reply = reading.reply([], step=step, defeaters=[UNPLACED] * has_mask, gaps=table_gaps(reading, tables))
    frame.attrs = {name: reply.to_json()[name] for name in ("repo", "commit", "defeaters", "gaps")}
    return frame
