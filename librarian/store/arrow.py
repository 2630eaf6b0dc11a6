"""Python's rows as Arrow tables, which is how DuckDB takes them fastest."""

import functools
import sys
from collections.abc import Sequence
from typing import Any

_spares_pandas = False


class _NoPandas:
    def find_spec(self, name: str, *_: Any, **__: Any) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def spare_pandas() -> None:
    """Pyarrow loads pandas only to ask whether a list is a frame, which costs half a second.

    Told that there is none, it goes on believing so. That is for Librarian's own processes, never for a host's.
    """
    global _spares_pandas
    _spares_pandas = True


@functools.cache
def load() -> Any:
    import pyarrow

    if _spares_pandas and "pandas" not in sys.modules:
        sys.meta_path.insert(0, finder := _NoPandas())
        try:
            pyarrow.array([])
        finally:
            sys.meta_path.remove(finder)
    return pyarrow


def table(rows: Sequence[Sequence[Any]], schema: Any) -> Any:
    pyarrow, columns = load(), zip(zip(*rows, strict=True), schema, strict=True)
    return pyarrow.Table.from_arrays([pyarrow.array(values, field.type) for values, field in columns], schema=schema)
