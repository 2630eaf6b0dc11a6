"""Passes Python rows to DuckDB, and hashes the rows of a table."""

import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any

from duckdb.sqltypes import DuckDBPyType

from librarian.store.database import literal, quoted

Rows = Iterable[Sequence[Any]]
Types = Mapping[str, DuckDBPyType]  # By column.

_FIRST_ROWS, _MOST_ROWS = 256, 50_000  # Of a batch.
_BATCH_CHARACTERS = 8_000_000  # DuckDB holds several times as much while it parses them.
_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
_NESTED = ("struct", "list", "map")


def selections(types: Types, rows: Rows) -> Iterator[tuple[str, dict[str, str]]]:
    """SELECTs with their values, which together give the rows. Each column is one JSON array.

    Arrow is no quicker, and importing it takes longer than the rest of a small build. A struct may be a tuple or a
    dict, and a timestamp may be in microseconds.
    """
    columns = ", ".join(_column(f"$c{number}", kind) for number, kind in enumerate(types.values()))
    converters, remaining, size = list(map(_converter, types.values())), iter(rows), _FIRST_ROWS
    while batch := list(itertools.islice(remaining, size)):
        values = {
            f"c{number}": _to_json(list(map(convert, column)) if convert else column)
            for number, (convert, column) in enumerate(zip(converters, zip(*batch, strict=True), strict=True))
        }
        yield f"SELECT {columns}", values
        size = max(1, min(_MOST_ROWS, size * 16, len(batch) * _BATCH_CHARACTERS // sum(map(len, values.values()))))


def row_hash(types: Types) -> str:
    """An expression. Sum it over rows, as XOR misses swapped values."""
    terms = (term for name, kind in types.items() for term in (quoted(name), *_unhashed(quoted(name), kind)))
    return f"hash(hash({', '.join(terms)}))"


def _unhashed(value: str, kind: DuckDBPyType) -> list[str]:
    """What hash() overlooks: it gives [], [NULL] and NULL alike. JSON is exact, and several times slower."""
    if kind.id == "struct":
        inside = (_unhashed(f"{value}[{literal(name)}]", child) for name, child in _children(kind))
        return [f"{value} IS NULL", *itertools.chain(*inside)]
    if kind.id not in _NESTED:
        return []
    items = [child for _, child in _children(kind)]
    leaves = [leaf for _, leaf in _children(items[0])] if kind.id == "list" and items[0].id == "struct" else items
    if any(leaf.id in _NESTED for leaf in leaves):
        return [f"to_json({value})"]
    return [f"len({value})" if kind.id == "list" else f"cardinality({value})"]


def _children(kind: DuckDBPyType) -> list[tuple[str, Any]]:
    return kind.children


def _column(parameter: str, kind: DuckDBPyType) -> str:
    sent = "BIGINT" if kind.id == "timestamp" else "VARCHAR" if kind.id == "varchar" else str(kind)
    values = f"unnest(from_json_strict({parameter}::VARCHAR, {literal(json.dumps([sent]))}))"
    return f"make_timestamp({values})" if kind.id == "timestamp" else values


def _converter(kind: DuckDBPyType) -> Callable[[Any], Any] | None:
    """None where `json` writes the value as DuckDB reads it."""
    if kind.id == "timestamp":
        return _microseconds
    if kind.id == "map":
        return lambda pairs: pairs if pairs is None else dict(pairs)
    if kind.id == "list" and (item := _converter(_children(kind)[0][1])):
        return lambda items: items if items is None else list(map(item, items))
    if kind.id != "struct":
        return None
    names = [name for name, _ in _children(kind)]
    inner = [(name, convert) for name, child in _children(kind) if (convert := _converter(child))]

    def struct(value: Any) -> dict[str, Any] | None:
        if value is None:
            return None
        fields = dict(zip(names, value if isinstance(value, tuple) else map(value.get, names), strict=True))
        for name, convert in inner:
            fields[name] = convert(fields[name])
        return fields

    return struct


def _microseconds(moment: datetime | int | None) -> int | None:
    if not isinstance(moment, datetime):
        return moment
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // _MICROSECOND


def _plain(value: Any) -> Any:
    return value.isoformat() if isinstance(value, date) else value.tolist()  # The latter is NumPy's.


_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=_plain).encode
