"""A map's first rows as a Markdown table, for its page in Dagster's UI."""

import dagster as dg

from librarian.model.reply import Row
from librarian.text import printable

_CELL_CHARACTERS = 60


def preview(rows: list[Row]) -> dg.MarkdownMetadataValue:
    if not rows:
        return dg.MarkdownMetadataValue("No rows.")
    lines = [list(rows[0]), ["---"] * len(rows[0]), *([_cell(value) for value in row.values()] for row in rows)]
    return dg.MarkdownMetadataValue("\n".join(f"| {' | '.join(line)} |" for line in lines))


def _cell(value: object) -> str:
    """Uses a code span, so that repository text cannot become a link, an image or a new cell."""
    text = printable(str(value))[:_CELL_CHARACTERS].replace("`", "'").replace("\\", "/").replace("|", "\\|")
    return "" if value in (None, "", []) else f"` {text} `"
