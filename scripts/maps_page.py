"""Writes docs/reference/maps.md from the headers of the files in sql/maps."""

from librarian.engine import graph
from librarian.model.staleness import STALENESS, duration
from librarian.shipped import ROOT, SQL

INTRODUCTION = """\
# Maps

<!-- Generated from the headers in sql/maps by: scripts/run python scripts/maps_page.py -->

`librarian map NAME [TARGET]` shows a map, its most useful rows first. Each is also a table for `sql` and `export`, and
`librarian sql 'DESCRIBE NAME'` lists its columns. Every map has these four:

| Column | Meaning |
|---|---|
| `subject` | What the row is about: an entity's id, a path, a component or a name |
| `evidence` | Where to check it: file spans, commits, or records of an imported report |
| `confidence` | A value with its origin, or the reason that there is none |
| `defeaters` | Active reasons for doubt |

A file, folder or component as TARGET gives the rows about it and its contents, then those with evidence in it. An
entity gives its own and its members'. Write `component:ID` if the id is also a path.

Missing evidence, such as an [imported report](imported-reports.md), is a gap. A map is stale once its sources have
been ahead of it for longer than its domain's limit. For methods and limits, see
[project maps](../concepts/project-maps.md), [pattern maps](../concepts/pattern-maps.md) and
[history maps](../concepts/history.md#history-maps).

| Map | Answers | Evidence | Domain (limit) |
|---|---|---|---|
"""


def page() -> str:
    rows = []
    for file in sorted((SQL / "maps").glob("*.sql")):
        header, _ = graph.read_sql(file)
        step = graph.steps()[file.stem]
        domain = f"{step.domain} ({duration(STALENESS[step.domain].limit)})"
        cells = [f"`{step.name}`", step.description, header["evidence"], domain]
        rows.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n")
    return INTRODUCTION + "".join(rows)


if __name__ == "__main__":
    (ROOT / "docs/reference/maps.md").write_text(page(), encoding="utf-8")
