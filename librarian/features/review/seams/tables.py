"""Code and SQL that still use a table or a column that the change renamed or dropped."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from librarian.features.review.findings import Finding
from librarian.features.review.seams.lines import Line, Lines, has_word, successor
from librarian.frameworks.wiring.tables import MIGRATION
from librarian.languages.facts import FUNCTION_KINDS
from librarian.model.reply import Row
from librarian.store.database import Database

_TABLES = "SELECT * FROM models SEMI JOIN (FROM files WHERE role NOT IN ('test', 'docs')) USING (path) ORDER BY id"
_TAKES_AWAY = re.compile(r"(?i)drop|rename|remove|delete_?model")
_IN_SQL = re.compile(r"(?i)\b(?:(?:drop|rename)\s+(?:table|column)|alter\s+table)\b")
_GUESS = "column_name"
_ASSIGNS = re.compile(r"\s*(?:self\.|\$?this\b|@\w+\s*[|+-]*=)")
_ALIASES = r"(?m)^[ \t]*(?:alias\w*|attr_\w+|attribute|delegate|store\w*|has_\w+|belongs_to)\b.*:{}\b"


def may_be_lost(lines: Lines) -> bool:
    """A new migration takes something away, or a file that declares tables loses a line outside its functions."""
    comparison, edited = lines.comparison, []
    functions = {
        pair.old.path: [range(one.line + 1, one.end_line + 1) for one in found if one.kind in FUNCTION_KINDS]
        for pair in comparison.pairs
        if pair.old and (found := pair.old.facts.definitions)
    }
    for change in comparison.change.files:
        is_schema = MIGRATION.search(change.path) or change.path.endswith((".sql", ".prisma"))
        if not (is_schema or change.path in comparison.code_paths):
            continue
        added, removed = "\n".join(lines.added(change).values()), lines.removed(change)
        if (_TAKES_AWAY if is_schema else _IN_SQL).search(added) or (is_schema and removed):
            return True
        inside = {at for body in functions.get(change.old.path if change.old else "", ()) for at in body}
        if any(text.strip() and at not in inside for at, text in removed.items()):
            edited.append(change.path)
    query = (
        "SELECT unnest([path] || [one.path FOR one IN column_entities] || [one.path FOR one IN schemas]) FROM models"
    )
    return bool(edited) and not set(edited).isdisjoint(lines.head.column(query))


def stale(lines: Lines, base: Database) -> Iterator[Finding]:
    old, new = base.rows(_TABLES), lines.head.rows(_TABLES)
    named: dict[str, list[Row]] = defaultdict(list)
    in_use: dict[tuple[str, int], set[str]] = defaultdict(set)  # The names that each line is still known to use.
    for table in new:
        for key in _names(table):
            named[key].append(table)
        columns = {one["id"]: one for one in table["column_entities"]}
        for use in table["uses"]:
            if column := columns.get(use["target"]):
                in_use[use["path"], use["line"]] |= {column["name"], column["field"]}

    @cache
    def is_key_elsewhere(word: str) -> bool:
        """Such as of a label or of a request's body, which may keep the name."""
        key = re.compile(rf"""\s*["']?{re.escape(word)}["']?\??:\s""")
        return any(key.match(one.text) and not MIGRATION.search(one.path) for one in lines.naming([word]))

    rebased = {one.old.id for one in lines.comparison.entities if one.old and one.how == "signature"}
    for table in old:
        now = [one for key in _names(table) for one in named.get(key, ())]
        for use, line, said, word, instead in (*_of_table(lines, table, old, new), *_of_columns(lines, table, now)):
            doubt = "" if new else "no table is found now"
            if said.startswith("column") and table["model"] in rebased:
                doubt = "a new base class may supply it"
            if use["rule"] == _GUESS:
                is_on_row = re.search(
                    rf"(?i){re.escape(table['model_name'] or table['name'])}\W+{re.escape(word)}", line.text
                )
                if word in in_use[line.path, line.number] or (not is_on_row and is_key_elsewhere(word)):
                    continue
                doubt = "only the name matches"
            elif use["rule"] == "sql" and (other := _other_schema(lines, now, word)):
                doubt = f"{other} has that name, and may describe another database"
            yield line.finding(f"Uses the {said}, which is gone", instead, doubt)


def _other_schema(lines: Lines, tables: list[Row], word: str) -> str | None:
    paths = (one["path"] for table in tables for one in table["schemas"] if one["path"] != table["path"])
    return next((path for path in paths if word in re.findall(r"\w+", "\n".join(lines.of(path)))), None)


Stale = tuple[Row, Line, str, str, str | None]  # A use, its line, what it uses, by which word, and the new word.


def _names(table: Row) -> list[str]:
    return [f"{key}:{table[key]}" for key in ("name", "model_name") if table[key]]


def _uses(lines: Lines, table: Row, targets: set[str]) -> Iterator[tuple[Row, Line]]:
    """An old migration speaks of the schema as it was then."""
    for use in table["uses"]:
        if use["target"] in targets and use["operation"] != "migrate" and not MIGRATION.search(use["path"]):
            yield from ((use, line) for line in [lines.standing(use["path"], use["line"])] if line)


def _of_table(lines: Lines, table: Row, old: list[Row], new: list[Row]) -> Iterator[Stale]:
    for key, kind in (("name", "table"), ("model_name", "model")):
        name, now = table[key], {one[key] for one in new if one[key]}
        # A model that is a class is a name in code, which other rules judge.
        if not name or name in now or (kind == "model" and table["model"]):
            continue
        before = {one[key] for one in old if one[key]}
        instead = successor(name, before - now, now - before)
        is_model_kept = any(one["model_name"] == table["model_name"] for one in new)
        for use, line in _uses(lines, table, {table["id"]}):
            by_name = use["rule"] == "sql" or not table["model_name"]
            is_quoted = not is_model_kept and re.search(rf"[\"']{re.escape(table['name'])}[\"' ]", line.text)
            if bool(by_name or is_quoted) == (kind == "table") and has_word(line.statement.lower(), name.lower()):
                yield use, line, f"{kind} {name}", name, instead


def _of_columns(lines: Lines, table: Row, now: list[Row]) -> Iterator[Stale]:
    """Code knows a column by its field, and SQL by its name. A change may rename only one of them."""
    before = {key: {one[key] for one in table["column_entities"]} for key in ("field", "name")}
    after = {key: {one[key] for each in now for one in each["column_entities"]} for key in before}
    for column in table["column_entities"] if after["name"] else ():
        lost = [key for key in before if column[key] not in after[key]]
        if not lost:
            continue
        is_supplied = any(_supplies(lines, one, column["field"]) for one in now)
        for use, line in _uses(lines, table, {column["id"]}):
            key = "field" if use["rule"] != "sql" and has_word(line.text, column["field"]) else "name"
            word = column[key]
            if key not in lost or not has_word(line.text, word) or (is_supplied and key == "field"):
                continue
            if use["rule"] != _GUESS or word not in after["name"] | after["field"]:
                holder = table["model_name"] if key == "field" and table["model_name"] else table["name"]
                come = after[key] - before[key]
                alike = [one[key] for each in now for one in each["column_entities"] if _shape(one) == _shape(column)]
                alike = sorted(come.intersection(alike))
                instead = alike[0] if len(alike) == 1 else successor(word, before[key] - after[key], come)
                yield use, line, f"column {holder}.{word}", word, instead


def _shape(column: Row) -> str:
    """Its declaration without its names."""
    return str(column["declaration"].replace(column["field"], "").replace(column["name"], ""))


def _supplies(lines: Lines, table: Row, field: str) -> bool:
    """The model has the name as something else: a property, an accessor, an alias or a relation."""
    if not table["model"]:
        block = lines.of(table["path"])[table["line"] : table["end_line"]]
        return table["path"].endswith(".prisma") and any(text.split()[:1] == [field] for text in block)
    source = lines.of(table["model"].partition("::")[0])
    found = lines.head.tuples("SELECT name, line FROM entities WHERE parent = $model", model=table["model"])
    # An assignment in a method is one more use of the column, though it makes a field.
    members = {name for name, at in found if not _ASSIGNS.match("".join(source[at - 1 : at]))}
    camel = "".join(part.capitalize() for part in field.split("_"))
    accessors = {f"get{camel}Attribute", camel[:1].lower() + camel[1:]} if table["framework"] == "eloquent" else set()
    text = "\n".join(source)
    return not {field, f"{field}?", *accessors}.isdisjoint(members) or bool(
        re.search(_ALIASES.format(re.escape(field)), text)
    )
