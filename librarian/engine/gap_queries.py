"""The files of `sql/gaps`, by the categories of gap that each finds. Together they are the step `gaps`."""

import functools
import os
from collections.abc import Collection
from typing import NamedTuple

from librarian.shipped import SQL, header_of, names_in, sql

_NO_GAPS = "SELECT '', '', []::VARCHAR[], '', '' WHERE false"


class GapFile(NamedTuple):
    categories: tuple[str, ...]
    reads: tuple[str, ...]
    query: str


@functools.cache
def gap_files() -> list[GapFile]:
    queries = [sql(f"gaps/{name[:-4]}") for name in sorted(os.listdir(SQL / "gaps")) if name.endswith(".sql")]
    headers = map(header_of, queries)
    return [
        GapFile(names_in(header["categories"]), names_in(header["reads"]), query)
        for header, query in zip(headers, queries, strict=True)
    ]


def gaps_query(categories: Collection[str] | None = None) -> str:
    """Finds the gaps of these categories, and perhaps others. With None, all."""
    union = "\nUNION ALL\n".join(f"(\n{file.query}\n)" for file in _finding(categories))
    return f"SELECT * FROM ({union or _NO_GAPS}) AS found (category, severity, subjects, missing, action)"


def tables_behind(categories: Collection[str] | None = None) -> tuple[str, ...]:
    """What `gaps_query` reads."""
    return tuple(sorted({table for file in _finding(categories) for table in file.reads}))


def _finding(categories: Collection[str] | None) -> list[GapFile]:
    return [file for file in gap_files() if categories is None or any(each in categories for each in file.categories)]
