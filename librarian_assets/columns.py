"""What each column of a table means, from the comments in its SQL."""

import functools
import re

from librarian.engine import graph
from librarian.shipped import SQL, columns_in_header

_IN_SCHEMA = re.compile(r'^ +"?(\w+)"? .*?  -- (.+)', re.M)
_OF_EVERY_MAP = {
    "evidence": "Where to check the row: file spans, commits, or records of an imported report",
    "confidence": "A value with its origin, or the reason that there is none",
    "defeaters": "Active reasons for doubt",
}


@functools.cache
def descriptions(name: str) -> dict[str, str]:
    """A query has them in its header, and a schema in a comment on each column's line."""
    step, schema = graph.steps()[name], SQL / "schema" / f"{name}.sql"
    if step.sql:
        return (_OF_EVERY_MAP if step.is_map else {}) | columns_in_header(step.sql)
    return dict(_IN_SCHEMA.findall(schema.read_text(encoding="utf-8"))) if schema.exists() else {}
