"""Database tables, from model classes, schema files and migrations, with the code that reads and writes each."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from librarian.frameworks.wiring.inflection import plural
from librarian.frameworks.wiring.lookup import Entity, Lookup, Site, inside

_PRIMARY = re.compile(r"primary_key\s*=\s*True|@(?:Embedded)?Id\b|@Primary|(?i:gorm:.*primary_?key)")
_FOREIGN = re.compile(r"""(?:ForeignKey\(|foreign_key\s*=)\s*["']?(\w+)""")
NOT_STORED = re.compile(
    r"(?i)relationship\(|ManyToManyField|\bstatic\b|\btransient\b|ClassVar|gorm:.-.|^\w+ \[\](?!byte)"
)
_TO_ONE = re.compile(r"ForeignKey|OneToOne|ManyToOne")
_TABLE_IN_SQL = re.compile(r"""(?i)\b(delete\s+from|from|join|into|update)\s+(?:["`\w]+\.)?["`\[]?(\w+)""")
MIGRATION = re.compile(r"(?i)(?:^|/)(?:migrations?|migrate|alembic|changelog)/|(?:^|/)V\d[\w.]*__")
_ALL_FIELDS = ("sqlmodel", "jpa", "gorm")  # Where a field is a column without saying so.
_SNAKE = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


@dataclass
class Table:
    name: str
    model: str | None
    framework: str
    path: str
    line: int
    columns: dict[str, None] = field(default_factory=dict)
    primary_key: list[str] = field(default_factory=list)
    foreign_keys: dict[str, str] = field(default_factory=dict)  # A column, and the table or model that it names.
    schemas: dict[str, int] = field(default_factory=dict)  # Files, with a line in each.
    migrations: dict[str, int] = field(default_factory=dict)
    readers: set[str] = field(default_factory=set)
    writers: set[str] = field(default_factory=set)

    @property
    def model_name(self) -> str:
        return re.split(r"::|\.", self.model)[-1] if self.model else ""


def find_tables(sites: list[Site], lookup: Lookup) -> list[Table]:
    tables = list(_of_classes(sites, lookup))
    by_name: dict[str, list[Table]] = defaultdict(list)
    for table in tables:
        for name in {table.name.lower(), table.model_name.lower()}:
            by_name[name].append(table)
    changes = [site for site in sites if site.kind in ("table", "migration") and site.name and "${" not in site.name]
    columns = defaultdict(list)
    for site in sites:
        if site.kind == "column":
            columns[site.path].append(site)
    # Migrations come in the order of their names. A schema file says where they end up, so it comes last.
    for site in sorted(changes, key=lambda site: (not MIGRATION.search(site.path), _natural(site.path), site.line)):
        inner = [one for one in columns[site.path] if site.line <= one.line <= site.end_line]
        _apply(site, inner, tables, by_name)
    for table in tables:
        for column, target in table.foreign_keys.items():
            named = by_name.get(table.name.lower() if target == "self" else target.lower())
            table.foreign_keys[column] = named[0].name if named else target
    _add_uses(sites, tables, by_name, lookup)
    return tables


def _natural(path: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path)


def _of_classes(sites: list[Site], lookup: Lookup) -> Iterator[Table]:
    marks: dict[str, list[Site]] = defaultdict(list)
    columns: dict[str, list[Site]] = defaultdict(list)
    for site in sites:
        if site.kind in ("model", "column") and not MIGRATION.search(site.path):
            columns[site.owner] += [site] if site.kind == "column" else []
            if holder := _class_around(site.owner, lookup):
                marks[holder.id].append(site)
    for id, found in marks.items():
        entity = lookup.entity(id)
        declared = [site for site in found if site.kind == "model"]
        framework = next((site.category for site in declared + found if site.category), "sqlalchemy")
        is_stored = declared or framework in ("django", "gorm")
        if not entity or not is_stored or any(site.operation == "abstract" for site in declared):
            continue
        name = next((site.name for site in declared if site.name), "") or _usual_name(entity, framework)
        table = Table(name, id, framework, entity.path, entity.line)
        for each in lookup.lineage(id)[::-1]:
            for member in lookup.members(each):
                if member.kind == "field":
                    _add_field(table, member, columns.get(member.id, []), lookup)
        if not table.primary_key and (framework == "django" or (framework == "gorm" and declared)):
            table.primary_key, table.columns = ["id"], {"id": None} | table.columns
        yield table


def _class_around(id: str | None, lookup: Lookup) -> Entity | None:
    while entity := lookup.entity(id) if id else None:
        if entity.kind in ("class", "struct") and entity.name != "Meta":
            return entity
        id = entity.parent if entity.kind in ("field", "class") else None
    return None


def _usual_name(model: Entity, framework: str) -> str:
    snake = _SNAKE.sub("_", model.name).lower()
    if framework == "django":
        folders = [name for name in model.path.split("/")[:-1] if name != "models"]
        return "_".join([*folders[-1:], model.name.lower()])
    return plural(snake) if framework in ("gorm", "rails") else model.name.lower() if framework == "sqlmodel" else snake


def _add_field(table: Table, member: Entity, sites: list[Site], lookup: Lookup) -> None:
    written = " ".join([member.signature, *(site.code for site in sites)])
    is_column = sites or "Mapped[" in written or table.framework in _ALL_FIELDS
    is_excluded = NOT_STORED.search(written) or any(site.operation == "none" for site in sites)
    if not is_column or is_excluded or member.name.startswith(("_", "model_config")) or member.name == "Model":
        return
    if table.framework == "gorm" and any(
        (used := lookup.entity(use.target)) and used.kind == "struct" for use in lookup.uses_in(member)
    ):
        return  # An association. Its key is a field of its own.
    name = member.name if table.framework not in ("jpa", "gorm") else _SNAKE.sub("_", member.name).lower()
    if _TO_ONE.search(written) and table.framework in ("django", "jpa", "typeorm"):
        name += "Id" if table.framework == "typeorm" else "_id"
    name = next((site.name for site in sites if re.fullmatch(r"\w+", site.name)), name)
    table.columns[name] = None
    if _PRIMARY.search(written):
        table.primary_key.append(name)
    if table.framework == "django" and _TO_ONE.search(written):
        table.foreign_keys[name] = inside(sites[0].part("references")).rpartition(".")[2]
    elif table.framework == "jpa" and _TO_ONE.search(written):
        table.foreign_keys[name] = "".join(re.findall(rf"(\w+) {re.escape(member.name)}\b", member.signature)[:1])
    elif foreign := _FOREIGN.search(written):
        table.foreign_keys[name] = foreign[1]


def _apply(site: Site, inner: list[Site], tables: list[Table], by_name: dict[str, list[Table]]) -> None:
    """A class that declares its columns is the authority on them. Otherwise the schema and migrations are."""
    known = by_name[site.name.lower()]
    if not known and site.kind == "table":
        known.append(Table(site.name, None, site.category, site.path, site.line))
        tables.append(known[0])
        by_name[site.part("model").lower()] += known if site.part("model").lower() != site.name.lower() else []
    for table in list(known):
        (table.migrations if MIGRATION.search(site.path) else table.schemas).setdefault(site.path, site.line)
        if table.model and table.framework != "rails":
            continue
        if site.operation == "drop" and not table.model:
            tables.remove(table)
            known.remove(table)
        if site.kind == "table":
            table.columns, table.primary_key, table.foreign_keys = {}, [], {}
            if not table.model:
                table.path, table.line, table.framework = site.path, site.line, site.category
        _change_columns(table, site, inner)


def _change_columns(table: Table, site: Site, inner: list[Site]) -> None:
    table.columns |= dict.fromkeys(site.parts.get("columns", ()))
    table.primary_key += site.parts.get("primary_key", [])
    table.foreign_keys |= dict(key.split(" ", 1) for key in site.parts.get("foreign_keys", ()))
    for name in site.parts.get("dropped", ()):
        table.columns.pop(name, None)
    if site.category == "rails" and site.kind == "table" and "id: false" not in site.code:
        table.columns["id"], table.primary_key = None, ["id"]
    for column in inner:
        name = f"{column.name}_id" if column.operation == "reference" else column.name
        table.columns[name] = None
        table.primary_key += [name] if _PRIMARY.search(column.code) else []
        if foreign := _FOREIGN.search(column.code):
            table.foreign_keys[name] = foreign[1]
    if site.operation == "add_foreign_key":
        target = site.part("references")
        table.foreign_keys[site.part("column") or re.sub(r"s$", "_id", re.sub(r"ies$", "ys", target))] = target


def _add_uses(sites: list[Site], tables: list[Table], by_name: dict[str, list[Table]], lookup: Lookup) -> None:
    by_model = {table.model: table for table in tables if table.model}
    named: dict[tuple[str, str], list[Table]] = defaultdict(list)
    with_sql = set()
    for site in sites:
        if MIGRATION.search(site.path):
            continue
        if site.kind == "sql":
            with_sql.add(site.owner)
            for verb, name in _TABLE_IN_SQL.findall(site.part("statement")):
                operation = "read" if verb.lower() in ("from", "join") else "write"
                named[site.owner, operation] += by_name.get(name.lower(), [])
        elif site.kind == "io" and site.category == "database":
            words = re.findall(r"[A-Za-z_]\w*", " ".join(site.parts.get("subject", ())))
            named[site.owner, site.operation] += next(
                (found for word in words if (found := by_name.get(word.removesuffix("Repository").lower()))), []
            )
    for (owner, operation), found in named.items():
        # `session.commit()` names no table: it is credited to the models that its function uses.
        if not found and owner not in with_sql and "::" in owner:
            used = [use.target for use in lookup.uses_by(owner)]
            # As in `CurrentUser = Annotated[User, ...]`.
            aliases = [alias for alias in map(lookup.entity, used) if alias and alias.kind in ("variable", "type")]
            used += [use.target for alias in aliases for use in lookup.uses_in(alias)]
            found = [by_model[target] for target in used if target in by_model]
        for table in found:
            (table.readers if operation == "read" else table.writers).add(owner)
