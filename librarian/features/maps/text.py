"""A map's rows as text."""

from librarian.model.reply import Row
from librarian.printout import Printout, cell, confidence_cell, place

_ITEMS_IN_A_CELL = 3


def write_map(out: Printout, reply: Row) -> None:
    """Columns that are empty throughout are left out, and so is a confidence that is certain throughout."""
    rows = [{name: _brief(name, value) for name, value in row.items()} for row in reply["results"]]
    blank = ("", None, confidence_cell({"kind": "deterministic", "value": 1}))
    shown = [name for name in next(iter(rows), {}) if any(row[name] not in blank for row in rows)]
    out.table([{name: row[name] for name in shown} for row in rows])


def _brief(name: str, value: object) -> object:
    if name == "confidence" and isinstance(value, dict):
        return confidence_cell(value)
    if not isinstance(value, list):
        return value
    if name == "evidence":
        return place(value[0])
    label = "kind" if name == "defeaters" else "name"
    items = [item.get(label, item) if isinstance(item, dict) else item for item in value]
    return cell(items[:_ITEMS_IN_A_CELL]) + (
        f" +{len(items) - _ITEMS_IN_A_CELL}" if len(items) > _ITEMS_IN_A_CELL else ""
    )
