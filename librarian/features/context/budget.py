"""Formats the rows of `context` and counts their tokens. The budget limits both the printed text and the rows."""

from dataclasses import dataclass, field

from librarian.model.reply import Row
from librarian.repositories.deprecated import MARK
from librarian.text import printable

CHARACTERS_PER_TOKEN = 4  # The usual rule of thumb, which needs no tokenizer.
SYSTEM, COMPONENT, ENTITY, SOURCE = range(4)
_HINT_INDENT = len("Next: ")
_FEWEST_CHARACTERS = 16  # Less of a text says nothing.


def tokens(text: str) -> int:
    return -(-len(text) // CHARACTERS_PER_TOKEN)


def heading(row: Row) -> str:
    """Names the row, and the origin of its text."""
    if row["level"] < ENTITY:
        return (
            f"# System [{row['origin']}]" if row["level"] == SYSTEM else f"## Component {row['id']} [{row['origin']}]"
        )
    name = row["id"].removeprefix(row["path"]).removeprefix("::")
    mark = f", {MARK}" if row.get(MARK) else ""
    if row["level"] == SOURCE:
        part = ", in part" if row["is_partial"] else ""
        return f"### {row['path']}:{row['start_line']}-{row['end_line']} {name}".rstrip() + f" [source{part}{mark}]"
    notes = ", ".join(filter(None, [row["origin"], row["relation"]])) + mark
    return f"- {row['path']}:{row['line']} {name} [{notes}]" if name else f"- {row['path']} [{notes}]"


def printed(row: Row) -> list[str]:
    """Exactly the lines that the terminal gets. A summary of an entity is one item of a list."""
    body = row["text"].split("\n")
    lines = [heading(row), *(f"  {line}" for line in body)] if row["level"] == ENTITY else [heading(row), *body, ""]
    return [_shown(line) for line in lines]


def printed_hints(reply: Row) -> list[str]:
    """Those that fit in what the rows of a reply from `context` have left. A command is never cut."""
    characters = reply["budget"] * CHARACTERS_PER_TOKEN - sum(map(cost, reply["results"]))
    lines: list[str] = []
    for command in reply["next"]:
        line = _shown(f"{'' if lines else 'Next:':<{_HINT_INDENT}}{command}")
        if len(line) < characters:
            lines.append(line)
            characters -= len(line) + 1
    return lines


def cost(row: Row) -> int:
    """In characters, with a line to set it off from the row before."""
    return max(sum(len(line) + 1 for line in printed(row)) + 1, CHARACTERS_PER_TOKEN * tokens(row["text"]))


def shortened(row: Row, characters: int) -> Row | None:
    """A summary that costs no more than this: its first lines, or the start of the first."""
    text: str = row["text"]
    while cost(row) > characters:
        text = text.rpartition("\n")[0] or text[: max(0, len(text) - max(1, (cost(row) - characters) // 8))]
        if text.endswith(":") and "\n" in text:  # A label without its list.
            text = text.rpartition("\n")[0]
        if len(text) < _FEWEST_CHARACTERS:
            return None
        cut = text + "…" + "”" * (text.count("“") > text.count("”"))
        row = row | {"text": cut, "tokens": tokens(cut), "is_partial": True}
    return row


@dataclass
class Page:
    """The rows chosen so far. Nothing gets in that would overrun the budget."""

    left: int  # Characters.
    rows: list[Row] = field(default_factory=list)

    def add(self, row: Row, most: float) -> int:
        """Returns what it cost, or 0 if that is over `most` or does not fit."""
        price = cost(row)
        if price > min(most, self.left):
            return 0
        self.rows.append(row)
        self.left -= price
        return price


def _shown(line: str) -> str:
    return printable(line.expandtabs(4)).rstrip()
