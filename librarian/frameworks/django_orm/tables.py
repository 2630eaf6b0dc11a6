"""Django's models, the migrations that name them, and its queries."""

import re
from collections.abc import Iterator

from librarian.frameworks.wiring.tables.code import Code
from librarian.frameworks.wiring.tables.flow import Flow
from librarian.frameworks.wiring.tables.queries import Queries, Rows, Shape
from librarian.frameworks.wiring.tables.replay import is_step
from librarian.frameworks.wiring.tables.table import Change, Relation, Table, column, last_name
from librarian.frameworks.wiring.tables.term import NOTHING, Definition, Kind, Term
from librarian.languages.semantics import words

_BASE = re.compile(r"(?:\w+\.)*(?:models\.Model|AbstractUser|AbstractBaseUser)")
_FIELD = re.compile(r"\w*(?:Field|ForeignKey)")
_TO_ONE = re.compile(r"ForeignKey|OneToOne")
_INHERITED = {
    "AbstractBaseUser": "password last_login",
    "AbstractUser": """password last_login is_superuser username first_name last_name email is_staff is_active
        date_joined""",
    "PermissionsMixin": "is_superuser",
}
_SHORTCUTS = {"get_object_or_404": Shape.ROW, "aget_object_or_404": Shape.ROW, "get_list_or_404": Shape.LIST}
_MARKS_APP = r"/(?:apps\.py|migrations/__init__\.py)$"


def tables(code: Code) -> list[Table]:
    if not code.imports(r"django\.(?:db|contrib)"):
        return []
    paths = [path for path in code.files((".py",), r"django\.(?:db|contrib)\b") if not is_step(path)]
    classes = code.with_descendants(one for one in code.definitions(paths) if _is_model(code, one))
    labels = _labels(code)
    found: dict[str, Table] = {}
    for model in sorted(classes, key=lambda one: len(code.lineage(one))):
        lineage = code.lineage(model)
        parent = next((found[one.id] for one in lineage[1:] if one.id in found), None)
        if _meta(code, model, "proxy").name == "True":
            if parent:
                parent.holders.append(model.id)
        elif _meta(code, model, "abstract").name != "True":
            label = _meta(code, model, "app_label").text or _label(model.path, labels)
            name = code.text(model.path, _meta(code, model, "db_table")).strip('"') or f"{label}_{model.name.lower()}"
            found[model.id] = table = Table.of(name.lstrip("_") if not label else name, "django", model)
            stored = {one.id for base in lineage[1:] if base.id in found for one in code.lineage(base)}
            _add_fields(code, table, [one for one in lineage if one.id not in stored], parent)
    by_name = {one.model_name: one for one in found.values()}
    for table in found.values():
        _add_reverse_relations(code, table, by_name)
    return [*found.values()]


def _is_model(code: Code, type: Definition) -> bool:
    """Its base can be a package's, so a field of `models` is a sign too."""
    bases = [one.name for one in type.bases if one.name != "object"] if type.kind == "class" else []
    if not bases or any(map(_BASE.fullmatch, bases)):
        return bool(bases)
    if "Model" in bases and code.is_imported(type.path, "Model", r"django\.db"):
        return True
    values = (one.value for one in code.fields([type]) if not one.name.endswith("output_field"))
    return any(_is_field(one) and one.holder and one.holder.name == "models" for one in values)


def _is_field(value: Term) -> bool:
    return value.kind is Kind.CALL and bool(_FIELD.fullmatch(value.name)) and not value.name.startswith("GenericF")


def _meta(code: Code, model: Definition, option: str) -> Term:
    return found.value if (found := code.definition(f"{model.id}.Meta.{option}")) else NOTHING


def _labels(code: Code) -> dict[str, str]:
    """Each application's, by its folder."""
    ends = (re.fullmatch(f"(.*){_MARKS_APP}", path) for path in code.project.paths(_MARKS_APP))
    labels = {found[1]: found[1].rpartition("/")[2] for found in ends if found}
    for one in code.definitions(code.files(("/apps.py",), r"\blabel\s*=")):
        if one.name == "label" and one.value.text:
            labels[one.path.rpartition("/")[0]] = one.value.text
    return labels


def _label(path: str, labels: dict[str, str]) -> str:
    folders = path.split("/")[:-1]
    known = (labels.get("/".join(folders[:end])) for end in range(len(folders), 0, -1))
    own = folders[: folders.index("models")] if "models" in folders[1:] else folders
    return next(filter(None, known), "".join(own[-1:]))


def _add_fields(code: Code, table: Table, lineage: list[Definition], parent: Table | None) -> None:
    for base in (last_name(one.name) for type in lineage for one in type.bases):
        table.columns |= {name: column(name, table.path, table.line) for name in _INHERITED.get(base, "").split()}
    for field in code.fields(lineage):
        value = field.value
        if value.kind is Kind.CALL and re.search("Manager|as_manager", " ".join(one.name for one in value.chain())):
            table.scopes.add(field.name)
        if not _is_field(value):
            continue
        to = value.get(0, "to")
        target = last_name(to.text or to.name).replace("AUTH_USER_MODEL", "User").replace("get_user_model", "User")
        if "ManyToMany" in value.name:
            table.relations[field.name] = Relation(target, True)
            continue
        is_key = bool(_TO_ONE.search(value.name))
        name = value.get("db_column").text or field.name + "_id" * is_key
        table.add(name, field, value.says("primary_key"), target if is_key else "")
        table.relations |= {field.name: Relation(target, False, name)} if is_key else {}
    if not any(one.is_primary for one in table.columns.values()):
        key = f"{parent.model_name.lower()}_ptr_id" if parent else "id"
        table.columns = {key: column(key, table.path, table.line, True, parent.name if parent else "")} | table.columns


def _add_reverse_relations(code: Code, table: Table, by_name: dict[str, Table]) -> None:
    model = code.definition(table.model or "")
    for field in code.fields(code.lineage(model)) if model else ():
        relation = table.relations.get(field.name) if _is_field(field.value) else None
        if relation and (other := table if relation.target == "self" else by_name.get(relation.target)):
            back, own = Relation(table.model_name, "OneToOne" not in field.value.name), table.model_name.lower()
            given = field.value.get("related_name").text.replace("%(class)s", own)
            for name in [given] if given else [own, f"{own}_set"]:
                other.relations |= {name: back} if name not in other.columns and name not in other.relations else {}


def changes(code: Code) -> Iterator[Change]:
    """The models say what is stored, so these only tell which migrations concern a table."""
    paths = code.files((".py",), r"\(migrations\.Migration\)") if code.imports(r"django\.db") else []
    labels = _labels(code) if paths else {}
    models = {(_label(one.path, labels), one.model_name.lower()): one for one in tables(code)} if paths else {}
    for path, call in code.calls(paths):
        if call.holder and call.holder.name == "migrations":
            name = call.get("model_name", "name", 0) if call.name != "RenameModel" else call.get("new_name", 1)
            if table := models.get((_label(path, labels), name.text.lower())):
                named = [one.listed()[0] for one in call.get("fields").listed() if one.listed()]
                named += [call.get("new_name", "name", 1)] if call.name.endswith("Field") else []
                names = {one.field: one.name for one in table.columns.values()}
                columns = [column(names[one.text], path, one.line) for one in named if one.text in names]
                yield Change("alter", table.name, "django", path, call.line, call.owner, columns)


def _start(flow: Flow, path: str, term: Term) -> Rows | None:
    if term.kind is Kind.CALL and term.name in _SHORTCUTS and (rows := flow.rows(path, term.get(0))):
        flow.touch(path, term, rows, is_write=False)
        return rows._replace(shape=_SHORTCUTS[term.name])
    return None


def _both(names: str) -> frozenset[str]:
    """With the asynchronous form of each."""
    return frozenset(prefix + name for name in names.split() for prefix in ("", "a"))


QUERIES = Queries(
    (".py",),
    words("django"),
    same=words("objects _default_manager _base_manager"),
    many=words(
        """all filter exclude order_by select_related prefetch_related annotate alias distinct only defer using reverse
        select_for_update union iterator raw extra"""
    ),
    one=_both("get first last latest earliest create get_or_create update_or_create"),
    other=_both("count exists aggregate values values_list in_bulk dates datetimes refresh_from_db"),
    writes=_both("save delete update create get_or_create update_or_create bulk_create bulk_update"),
    naming=words(
        """order_by values values_list only defer distinct select_related prefetch_related latest earliest bulk_update
        update_fields fields F Count Sum Min Max Avg Lower Upper Length Coalesce Prefetch"""
    ),
    nests=words("defaults update_fields fields Q F Count Sum Min Max Avg Lower Upper Length Coalesce Prefetch"),
    lists=words("fields exclude read_only_fields"),
    separator="__",
    start=_start,
    field_of=lambda name: "id" if name == "pk" else name.removeprefix("get_").removesuffix("_display"),
)
