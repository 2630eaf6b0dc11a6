"""The models of SQLAlchemy, Flask-SQLAlchemy and SQLModel, Alembic's migrations, and their queries."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from librarian.frameworks.wiring.inflection import underscored
from librarian.frameworks.wiring.tables.code import WORD, Code
from librarian.frameworks.wiring.tables.flow import Flow
from librarian.frameworks.wiring.tables.queries import Queries, Rows, Shape
from librarian.frameworks.wiring.tables.replay import is_step
from librarian.frameworks.wiring.tables.table import Change, Column, Relation, Table, column, last_name
from librarian.frameworks.wiring.tables.term import NOTHING, Definition, Kind, Term
from librarian.languages.semantics import words

_COLUMNS = ("Column", "mapped_column")
_LISTS = re.compile(r"(?i)\b(?:list|set|sequence)\[|WriteOnly|Dynamic")
_SESSION = re.compile(r"(?i)sess|^(?:db|s|conn|connection)$")
_SAVES = words("add add_all delete merge bulk_save_objects bulk_insert_mappings bulk_update_mappings")
_RUNS = dict.fromkeys(words("exec execute scalars paginate"), Shape.QUERY)
_RUNS |= dict.fromkeys(words("scalar first_or_404 one_or_404"), Shape.ROW)


def tables(code: Code) -> list[Table]:
    if not code.imports(r"(?:flask_)?sqlalchemy|sqlmodel"):
        return []
    pattern = r"__tablename__|\b(?:Column|mapped_column|Table)\(|table\s*=\s*True"
    revisions = set(_revisions(code))  # They define the models of their own time.
    paths = [path for path in code.files((".py",), pattern) if not is_step(path) and path not in revisions]
    definitions = code.definitions(paths)
    classes = code.with_descendants(one for one in definitions if one.kind == "class")
    found: dict[str, Table] = {}
    for model in sorted(classes, key=lambda one: len(code.lineage(one))):
        if table := _of_class(code, model, found):
            found[model.id] = table
    holders = {one.value: one for one in definitions}
    for path, call in code.calls(paths):
        if call.name == "Table" and (name := code.text(path, call.get(0))) and (columns := _columns(code, path, call)):
            table = Table(name, "sqlalchemy", path, call.line, max(one.line for one in columns))
            table.columns = {one.name: one for one in columns}
            if holder := holders.get(call):
                is_of_class = holder.name == "__table__"
                table.holders.append(holder.id.rpartition(".")[0] if is_of_class else holder.id)
            found[f"{path}:{name}"] = table
    return [*found.values()]


def _of_class(code: Code, model: Definition, known: dict[str, Table]) -> Table | None:
    own = {one.name: one for one in code.members(model)}
    lineage = code.lineage(model)
    bases = [one.name for type in lineage for one in type.bases]
    is_sqlmodel = "SQLModel" in map(last_name, bases)
    if "__table__" in own or ("__abstract__" in own and own["__abstract__"].value.name == "True") or not bases:
        return None
    if is_sqlmodel and not re.search(r"\btable\s*=\s*True", model.head):
        return None
    parent = next((known[one.id] for one in lineage[1:] if one.id in known), None)
    stored = {one.id for base in lineage[1:] if base.id in known for one in code.lineage(base)}
    table = Table.of(
        _name(code, model, bases, is_sqlmodel, bool(parent)), "sqlmodel" if is_sqlmodel else "sqlalchemy", model
    )
    mine = [one for one in lineage if one.id not in stored]
    attributes = [one for type in mine for one in code.members(type) if one.mark("declared_attr") is not NOTHING]
    for field in code.fields(mine) + attributes:
        _add_field(code, table, field, is_sqlmodel)
    has_key = any(one.is_primary for one in table.columns.values())
    if parent and not has_key:  # Single-table inheritance.
        parent.holders.append(model.id)
        parent.columns, parent.relations = parent.columns | table.columns, table.relations | parent.relations
        return None
    is_named = "__tablename__" in own and own["__tablename__"].kind == "field"
    return table if table.name and (has_key or is_named or is_sqlmodel) else None


def _name(code: Code, model: Definition, bases: list[str], is_sqlmodel: bool, is_heir: bool) -> str:
    """Empty for a mixin or a base, which no table is named for."""
    given = code.member(model, "__tablename__")
    if given and given.kind == "field":
        if given.parent == model.key or not is_heir:
            return code.text(given.path, given.value)
        given = None
    if is_sqlmodel:
        return model.name.lower()
    if given and given.parent != model.key and not any("DeclarativeBase" in one.name for one in model.bases):
        is_lowered = [one.name for one in given.value.chain()][:2] == ["lower", "__name__"]
        return model.name.lower() if is_lowered else underscored(model.name)
    is_flask = any(re.fullmatch(r"\w+\.Model|Model", one) and one != "models.Model" for one in bases)
    return underscored(model.name) if is_flask else ""


def _add_field(code: Code, table: Table, field: Definition, is_sqlmodel: bool) -> None:
    value = field.value.get(0) if field.value.name in ("deferred", "column_property") else field.value
    if value.name.lower() == "relationship":
        given = value.get(0, "argument")
        target = last_name(given.text or given.name) or "".join(
            [one for one in WORD.findall(field.type.name) if one != "None"][-1:]
        )
        has_key = any(one.references and one.field.startswith(field.name) for one in table.columns.values())
        is_one = has_key or value.get("uselist").name == "False"
        table.relations[field.name] = Relation(
            target, bool(_LISTS.search(field.type.name)) if field.type.name else not is_one
        )
        return
    is_typed = field.type.name and not field.name.startswith("_") and not re.search("ClassVar|Config", field.type.name)
    is_plain = is_typed and (is_sqlmodel or (value is NOTHING and "Mapped[" in field.type.name))
    if value.name in _COLUMNS or is_plain:
        inner = value.get("sa_column") if value.get("sa_column") is not NOTHING else value
        found = _column(code, field.path, inner)
        table.add(found.name if inner.name in _COLUMNS and found.name else field.name, field, *found[4:6])


def _column(code: Code, path: str, call: Term) -> Column:
    key = next((one.get(0) for one in call.arguments if one.name == "ForeignKey"), call.get("foreign_key"))
    target = key.text.split(".")[-2:][0] if key.text else key.holder.name if key.holder else ""
    name = code.text(path, call.get("name", 0)) if call.get("name", 0).kind is not Kind.CALL else ""
    return column(name, path, call.line, call.says("primary_key"), target)


def _columns(code: Code, path: str, call: Term) -> list[Column]:
    return [found for one in call.arguments if one.name in _COLUMNS and (found := _column(code, path, one)).name]


def _revisions(code: Code) -> list[str]:
    return code.files((".py",), r"(?m)^(?:from alembic import op|down_revision\b)") if code.imports("alembic") else []


def changes(code: Code) -> Iterator[Change]:
    paths = _revisions(code)
    turns = _turns(code, paths)
    for path, call in code.calls(paths):
        # So that its SQL has its turn, a revision gives a change even if it has nothing else.
        yield from [Change("alter", "", "sqlalchemy", path, call.line, turn=turns[path])] * (call.name == "execute")
        batch = call.holder.link("batch_alter_table") if call.holder else NOTHING
        is_batch = batch is not NOTHING
        if not is_batch and not (call.holder and call.holder.name == "op"):
            continue
        name = code.text(path, (batch if is_batch else call).get("table_name", "old_table_name", 0))
        change = Change("alter", name, "sqlalchemy", path, call.line, call.owner, turn=turns[path])
        if name and (found := _change(code, change, call, 0 if is_batch else 1)):
            yield found


def _change(code: Code, change: Change, call: Term, position: int) -> Change | None:
    subject = code.text(change.path, call.get("column_name", "new_table_name", position))
    match call.name:
        case "create_table":
            keys = [one for one in call.arguments if one.name == "PrimaryKeyConstraint"]
            foreign = [one for one in call.arguments if one.name == "ForeignKeyConstraint"]
            pairs = (pair for one in foreign for pair in zip(one.get(0).texts(), one.get(1).texts(), strict=False))
            return change._replace(
                verb="create",
                columns=_columns(code, change.path, call),
                primary_key=[one.text for key in keys for one in key.arguments],
                foreign_keys={own: target.split(".")[-2:][0] for own, target in pairs},
            )
        case "drop_table":
            return change._replace(verb="drop")
        case "rename_table":
            return change._replace(new_name=subject)
        case "add_column":
            return change._replace(columns=_columns(code, change.path, call))
        case "drop_column":
            return change._replace(dropped=[subject])
        case "alter_column":
            new = call.get("new_column_name").text
            return change._replace(renamed={subject: new}) if new else change
    return None


def _turns(code: Code, paths: list[str]) -> dict[str, int]:
    """Each revision comes after its `down_revision`, whatever its file is called."""
    given = {(one.path, one.key): one.value.texts() for one in code.definitions(paths)}
    files = {name: path for path in paths for name in given.get((path, "revision"), ())}
    earlier = {path: [files[one] for one in given.get((path, "down_revision"), ()) if one in files] for path in paths}
    try:
        return {path: turn for turn, path in enumerate(TopologicalSorter(earlier).static_order(), 1)}
    except CycleError:
        return dict.fromkeys(paths, 1)


def _start(flow: Flow, path: str, term: Term) -> Rows | None:
    if term.kind is Kind.NAME and term.name in ("c", "columns", "__table__"):
        rows = flow.rows(path, term.holder)
        return rows if rows and rows.shape is Shape.MODEL else None
    if term.kind is not Kind.CALL or not term.items:
        return None
    name = term.name
    is_session = bool(term.holder and _SESSION.search(term.holder.name))
    if name == "relationship" and (link := flow.catalog.table(term.get("secondary").name, path)):
        flow.catalog.use(link, "", path, term, "read", "query")
    if name in ("query", "select", "select_from", "join", "outerjoin"):
        named = [rows for one in term.arguments if (rows := _model_in(flow, path, one))]
        for rows in named[1:]:
            flow.catalog.use(rows.table, "", path, term, "read", "query")
        if named:
            flow.touch(path, term, named[0], is_write=False)
        is_whole = named and flow.rows(path, term.get(0)) and not name.endswith("join")
        return named[0]._replace(shape=Shape.QUERY) if is_whole else None
    if name in _SAVES and is_session:  # A list may have rows of several tables.
        for rows in (flow.rows(path, one) for one in term.get(0).listed()[1:]):
            if rows and rows.queries is QUERIES:
                flow.touch(path, term, rows, is_write=True)
    is_known = name in _SAVES or name in _RUNS or name in ("insert", "update", "get", "get_or_404")
    given = flow.rows(path, term.get(0).listed()[0]) if is_known and term.get(0).listed() else None
    if not given or given.queries is not QUERIES:
        return None
    if (name in ("insert", "update", "delete") and given.shape is Shape.MODEL) or (name in _SAVES and is_session):
        flow.touch(path, term, given, is_write=True)
        return given._replace(shape=Shape.QUERY) if given.shape is Shape.MODEL else given
    if name.startswith("get") and given.shape is Shape.MODEL:
        flow.touch(path, term, given, is_write=False)
        return given._replace(shape=Shape.ROW)
    return given._replace(shape=_RUNS[name]) if name in _RUNS and given.shape is Shape.QUERY else None


def _model_in(flow: Flow, path: str, term: Term) -> Rows | None:
    """Of `User`, `User.name` and `func.count(User.id)`."""
    term = term.get(0) if term.kind is Kind.CALL and term.arguments else term
    found = (flow.rows(path, one) for one in (term, term.holder))
    return next((one for one in found if one and one.shape is Shape.MODEL and one.queries is QUERIES), None)


QUERIES = Queries(
    (".py",),
    words("sqlalchemy sqlmodel"),
    same=words("query scalars unique items"),
    many=words(
        """filter filter_by where order_by group_by having join outerjoin options limit offset distinct all paginate
        select with_for_update"""
    ),
    one=words("get first one one_or_none scalar scalar_one scalar_one_or_none first_or_404 get_or_404"),
    other=words("count exists with_entities"),
    writes=words("update delete insert values"),
    # SQLModel's models are Pydantic's too.
    makes=words("model_validate model_validate_json model_construct model_copy from_orm parse_obj parse_raw"),
    sets=words("sqlmodel_update"),
    nests=words("update"),
    saves_changes=True,
    start=_start,
)
