"""GORM's models and queries."""

import re
from collections.abc import Iterator

from librarian.frameworks.wiring.inflection import plural, underscored
from librarian.frameworks.wiring.tables.code import WORD, Code
from librarian.frameworks.wiring.tables.flow import Flow
from librarian.frameworks.wiring.tables.queries import Queries, Rows, Shape
from librarian.frameworks.wiring.tables.table import Relation, Table, column
from librarian.frameworks.wiring.tables.term import Definition, Kind, Term
from librarian.languages.semantics import words

_READS = words("Find First Last Take Scan Count Pluck Rows Row FindInBatches FirstOrInit")
_WRITES = words("Create CreateInBatches Save Update Updates UpdateColumn UpdateColumns Delete FirstOrCreate")
_MOST_EMBEDDED = 2  # Levels. Each multiplies the work.


def tables(code: Code) -> list[Table]:
    if not code.imports(r"gorm\.io/|github\.com/jinzhu/gorm"):
        return []
    paths = code.files((".go",), r'gorm:"|gorm\.Model\b|TableName\(\)|AutoMigrate\(')
    definitions = code.definitions(paths)
    # A method can be in another file of its package.
    names = {(_folder(one.path), one.key): one for one in definitions if one.name == "TableName"}
    structs = [one for one in definitions if one.kind == "struct" and not one.parent]
    migrated = {
        one.id: one for path, call in code.calls(paths) if call.name == "AutoMigrate" for one in _in(code, path, call)
    }
    embedded = {base.id for one in [*structs, *migrated.values()] for base in code.lineage(one)[1:]}
    models = {one.id: one for one in structs if (_folder(one.path), f"{one.key}.TableName") in names} | migrated
    models |= {one.id: one for one in structs if one.id not in embedded and _has_key(code, one, not migrated)}
    is_singular = bool(code.files((".go",), r"SingularTable(?::\s*|\()true"))
    found = []
    pending = [*models.values()]
    for model in pending:
        given = names.get((_folder(model.path), f"{model.key}.TableName"))
        usual = underscored(model.name) if is_singular else plural(underscored(model.name))
        table = Table.of((code.text(given.path, given.value) if given else "") or usual, "gorm", model)
        for other in _add_fields(code, table, model, "", _MOST_EMBEDDED):
            if isinstance(other, Table):
                found.append(other)
            elif other.id not in models:  # GORM makes the tables of associations too.
                pending.append(models.setdefault(other.id, other))
        if "id" in table.columns and not any(one.is_primary for one in table.columns.values()):
            table.columns["id"] = table.columns["id"]._replace(is_primary=True)
        found.append(table)
    return [*{one.name: one for one in sorted(found, key=lambda one: bool(one.model))}.values()]


def _folder(path: str) -> str:
    return path.rpartition("/")[0]


def _in(code: Code, path: str, term: Term, levels: int = 4) -> Iterator[Definition]:
    """The structs in `&User{}`, `new(User)` and lists of them."""
    for one in term.items if term.kind is not Kind.VARIABLE else (*term.items, *filter(None, [term.holder])):
        named = code.named(path, one) if one.kind in (Kind.TYPE, Kind.NAME) else []
        yield from (found for found in named if found.kind == "struct" and not found.parent)
        yield from _in(code, path, one, levels - 1) if levels else ()


def _tags(field: Definition) -> dict[str, str]:
    found = re.search(r'gorm:"([^"]*)"', field.head)
    settings = (one.partition(":") for one in found[1].split(";")) if found else ()
    return {key.strip().lower().replace("_", ""): value.strip() for key, _, value in settings}


def _has_key(code: Code, struct: Definition, by_name: bool) -> bool:
    """Structs that only receive a query's results have tags too."""
    lineage = code.lineage(struct)
    fields = code.fields(lineage)
    is_tagged = any(_tags(one).keys() - {"column", "-"} for one in fields)
    has_key = any("primarykey" in _tags(one) or (by_name and is_tagged and one.name == "ID") for one in fields)
    return has_key or any(base.name == "gorm.Model" for one in lineage for base in one.bases)


def _add_fields(code: Code, table: Table, struct: Definition, prefix: str, levels: int) -> Iterator[Table | Definition]:
    """Gives the join tables that it declares, and the structs that it is associated with."""
    lineage = code.lineage(struct)
    for base in (base for one in lineage for base in one.bases if base.name == "gorm.Model"):
        for name in ("ID", "CreatedAt", "UpdatedAt", "DeletedAt"):
            at = base.line if base in struct.bases else table.line
            table.columns[underscored(name)] = column(underscored(name), table.path, at)._replace(field=name)
    for field in code.fields(lineage):
        tags = _tags(field)
        if "-" in tags or not field.name[0].isupper():
            continue
        other = next((one for one in code.named(field.path, field.type) if one.kind == "struct"), None)
        if other and "embedded" in tags and levels:
            yield from _add_fields(code, table, other, prefix + tags.get("embeddedprefix", ""), levels - 1)
        elif (
            other
            and not tags.keys() & {"type", "serializer"}
            and (_has_key(code, other, True) or code.member(other, "ID"))
        ):
            table.relations[field.name] = Relation(other.name, "[]" in field.type.name)
            yield other
            if link := tags.get("many2many"):
                yield _join_table(link, field, table.model_name, other.name)
        elif not field.type.name.startswith("[]") or tags or "byte" in WORD.findall(field.type.name):
            table.add(prefix + (tags.get("column") or underscored(field.name)), field, "primarykey" in tags)
    for name, relation in table.relations.items():
        if key := table.columns.get(f"{underscored(name)}_id"):
            table.columns[key.name] = key._replace(references=relation.target)


def _join_table(name: str, field: Definition, *models: str) -> Table:
    table = Table(name, "gorm", field.path, field.line, field.line)
    keys = (column(f"{underscored(one)}_id", field.path, field.line, True, one) for one in models)
    table.columns = {one.name: one for one in keys}
    return table


def _start(flow: Flow, path: str, term: Term) -> Rows | None:
    """The call that ends a chain runs it, and the chain or that call's argument says on what."""
    if term.kind is not Kind.CALL or not term.holder or not (term.name in _READS or term.name in _WRITES):
        return None
    calls = [one for one in term.chain() if one.kind is Kind.CALL]
    name = "".join(flow.code.text(path, term.link("Table").get(0)).split()[:1])
    model = flow.rows(path, term.link("Model").get(0)) or flow.rows(path, term.get(0))
    table = flow.catalog.table(name, path) if name else model.table if model else None
    holders = " ".join(
        [*(one.name for link in term.chain() for one in (link, *link.items[:1]) if one.kind is not Kind.TEXT)][1:]
    )
    if table and _DATABASE.search(holders) and not flow.code.targets(path, term.name, term.line, True):
        flow.touch(path, term, Rows(table, Shape.QUERY, QUERIES), term.name in _WRITES)
        for call in calls[1:]:
            if call.name in QUERIES.naming | QUERIES.naming_first:
                flow.arguments.of_call(path, call, table, QUERIES, "read")
    return None


_DATABASE = re.compile(r"(?i)db|gorm|\btx\b|\b(?:Model|Table|Where|Preload|WithContext)\b")
QUERIES = Queries(
    (".go",),
    words("gorm"),
    naming=words("Select Omit"),
    naming_first=words("Where Or Not Order Group Having Joins Preload Association Pluck Distinct Update UpdateColumn"),
    start=_start,
)
