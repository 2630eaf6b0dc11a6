"""A map's first rows, for its page in the UI."""

import dagster as dg

from librarian.store.database import Database, quoted
from librarian.text import printable

_ROWS, _CELL_CHARACTERS = 5, 60


def preview(db: Database, name: str, order: str) -> dg.MarkdownMetadataValue:
    order = f"{order or 'subject'}, subject"
    rows = db.rows(
        f"SELECT * EXCLUDE (evidence, confidence, defeaters) FROM {quoted(name)} ORDER BY {order} LIMIT {_ROWS}"
    )
    if not rows:
        return dg.MarkdownMetadataValue("No rows.")
    lines = [list(rows[0]), ["---"] * len(rows[0]), *([_cell(value) for value in row.values()] for row in rows)]
    return dg.MarkdownMetadataValue("\n".join(f"| {' | '.join(line)} |" for line in lines))


def _cell(value: object) -> str:
    """In a code span, so that repository text cannot become a link, an image or a new cell."""
    text = printable(str(value))[:_CELL_CHARACTERS].replace("`", "'").replace("\\", "/").replace("|", "\\|")
    return "" if value in (None, "", []) else f"` {text} `"
