"""Eloquent's models, Laravel's migrations, and the queries of both its builders."""

import re
from collections.abc import Iterator

from librarian.frameworks.wiring.inflection import plural, underscored
from librarian.frameworks.wiring.tables.blueprints import blueprint_changes
from librarian.frameworks.wiring.tables.code import Code
from librarian.frameworks.wiring.tables.flow import Flow
from librarian.frameworks.wiring.tables.queries import Queries, Rows, Shape
from librarian.frameworks.wiring.tables.table import Change, Relation, Table, column, last_name
from librarian.frameworks.wiring.tables.term import Definition, Kind, Term
from librarian.languages.semantics import words

_BASE = r"(?:.*\\)?(?:\w*Model|Authenticatable|\w*Pivot|User|Eloquent)"
_TO_ONE = ("belongsTo", "hasOne", "morphOne", "hasOneThrough")
_TO_MANY = ("hasMany", "belongsToMany", "morphMany", "morphToMany", "morphedByMany", "hasManyThrough")
_NOT_TYPES = words(
    """index unique primary foreign fullText fulltext spatialIndex rawIndex engine charset collation comment temporary
    renameIndex dropIndex dropUnique dropPrimary dropForeign dropFullText dropSpatialIndex"""
)
_UNNAMED = {"id": "id", "uuid": "uuid", "ulid": "ulid", "remembertoken": "remember_token", "ipaddress": "ip_address"}
_UNNAMED |= dict.fromkeys(("softdeletes", "softdeletestz"), "deleted_at")


def tables(code: Code) -> list[Table]:
    if not code.imports(r"\\?Illuminate"):
        return []
    classes = code.classes(code.files((".php",), r"Illuminate.(?:Database.Eloquent|Foundation.Auth.User)"), _BASE)
    found: dict[str, Table] = {}
    for model in sorted(classes, key=lambda one: len(code.lineage(one))):
        if "abstract" in model.modifiers or re.search(r"\babstract\s+class", model.head):
            continue
        given = code.member(model, "$table") or code.member(model, "getTable")
        usual = underscored(model.name)
        is_pivot = any(one.name.endswith("Pivot") for type in code.lineage(model) for one in type.bases)
        name = (code.text(given.path, given.value) if given else "") or (usual if is_pivot else plural(usual, True))
        table = found.setdefault(name, Table.of(name, "eloquent", model))
        table.holders += [model.id] if table.model != model.id else []
        for method in (one for type in code.lineage(model) for one in code.members(type) if one.kind == "method"):
            _declare(code, table, method)
    return [*found.values()]


def _declare(code: Code, table: Table, method: Definition) -> None:
    if scope := re.fullmatch(r"scope([A-Z])(\w*)", method.name):
        table.scopes.add(scope[1].lower() + scope[2])
    call = method.value.link(*_TO_ONE, *_TO_MANY)
    if call.holder and call.holder.kind is Kind.SELF:
        given = call.get(0)
        target = last_name(given.text or (given.holder.name if given.holder else ""))
        target = "self" if given.holder and given.holder.kind in (Kind.SELF, Kind.CLASS) else target
        key = call.get(1).text or f"{underscored(method.name)}_id" if call.name == "belongsTo" else ""
        table.relations.setdefault(method.name, Relation(target, call.name in _TO_MANY, key))


def changes(code: Code) -> Iterator[Change]:
    paths = code.files((".php",), r"(?i)schema(?:::|(?:\(\))?->)") if code.imports(r"\\?Illuminate") else []
    return blueprint_changes(code, [path for path in paths if "migrat" in path.lower()], "eloquent", _change)


def _change(change: Change, calls: list[Term]) -> Change | None:
    call, *inner = calls
    if inner:
        return _of_keys(change, *inner) if len(inner) > 1 else _of_columns(change, inner[0])
    if call.name in ("create", "drop", "dropIfExists"):
        return change._replace(verb=call.name.removesuffix("IfExists"))
    if call.name == "rename":
        return change._replace(new_name=call.get(1).text)
    return change._replace(dropped=call.get(1).texts()) if call.name == "dropColumns" else None


def _names(call: Term) -> list[str]:
    """Of the columns that a method of the blueprint makes or drops."""
    method, given = call.name.lower().removeprefix("drop").removeprefix("nullable"), call.get(0)
    if method.startswith("timestamps"):
        return ["created_at", "updated_at"]
    if method.endswith("morphs"):
        return [f"{given.text}_type", f"{given.text}_id"]
    if method.endswith("idfor"):
        return [call.get(1).text or f"{underscored(given.holder.name if given.holder else '')}_id"]
    if call.name == "dropColumn":
        return [name for one in call.arguments for name in one.texts()]
    return (call.get(1) if call.name == "addColumn" else given).texts()[:1] or _UNNAMED.get(method, "").split()


def _of_columns(change: Change, call: Term) -> Change:
    if call.name in _NOT_TYPES:
        return change._replace(primary_key=call.get(0).texts()) if call.name == "primary" else change
    if call.name == "rename":
        return change._replace(new_name=call.get(0).text)
    if call.name == "renameColumn":
        return change._replace(renamed={call.get(0).text: call.get(1).text})
    if call.name.startswith("drop"):
        return change._replace(dropped=_names(call))
    is_primary = call.name == "id" or call.name.lower().endswith("increments")
    return change._replace(columns=[column(name, change.path, call.line, is_primary) for name in _names(call)])


def _of_keys(change: Change, own: Term, modifier: Term) -> Change:
    names = _names(own)
    if modifier.name in ("on", "constrained"):
        targets = {name: modifier.get("table", 0).text or plural(name.removesuffix("_id"), True) for name in names}
        return change._replace(foreign_keys=targets)
    return change._replace(primary_key=names if modifier.name == "primary" else ())


def _start(flow: Flow, path: str, term: Term) -> Rows | None:
    if term.position == 0 and (scope := re.fullmatch(r"(.*)\.scope[A-Z]\w*", term.owner or "")):
        return flow.held(flow.catalog.by_holder.get(f"{path}::{scope[1]}"), Shape.QUERY)
    if term.kind is not Kind.CALL or not term.items:
        return None
    is_join = term.name.lower().endswith("join") or term.name == "from"
    is_start = term.name == "table" and any(re.match(r"(?i)\$?(?:db|connection)", one.name) for one in term.chain())
    written = flow.code.text(path, term.get(0)) if (is_join and term.holder) or is_start else ""
    if term.name == "belongsToMany" and term.holder and (other := term.get(0).holder):
        usual = "_".join(sorted(underscored(last_name(one.name)) for one in (term.holder, other)))
        written = flow.code.text(path, term.get("table", 1)) or usual
    table = flow.catalog.table(written.split()[0], path) if written.strip() else None
    if table and not is_start:
        flow.catalog.use(table, "", path, term, "read", "query")
    return Rows(table, Shape.QUERY, QUERIES) if table and is_start else None


_WHERE = """where whereIn whereNotIn whereNull whereNotNull whereNot whereBetween whereDate whereLike whereRaw whereHas
    whereDoesntHave whereColumn whereJsonContains whereRelation has doesntHave having"""
_PICKING = words(_WHERE) | {f"or{name[0].upper()}{name[1:]}" for name in _WHERE.split()}
_PICKING |= words("orderBy orderByDesc orderByRaw selectRaw latest oldest")
_LISTING = words("select addSelect groupBy with withCount get")
QUERIES = Queries(
    (".php",),
    words("eloquent"),
    same=words("query newQuery getQuery toBase withTrashed onlyTrashed withoutGlobalScopes scopes when clone"),
    many=_PICKING
    | _LISTING
    | words("all take skip limit offset distinct join leftJoin paginate cursor chunk whereKey"),
    one=words(
        "find findOrFail first firstOrFail firstWhere sole firstOrNew firstOrCreate updateOrCreate create forceCreate"
    ),
    other=words("count exists doesntExist pluck value sum min max avg"),
    writes=words(
        """save saveQuietly saveOrFail update delete forceDelete destroy create forceCreate createMany insert
        insertGetId insertOrIgnore insertUsing upsert updateOrInsert firstOrCreate updateOrCreate increment decrement
        touch restore truncate"""
    ),
    makes=words("fill forceFill make newInstance replicate"),
    naming=_LISTING | words("pluck raw"),
    naming_first=_PICKING | words("firstWhere value sum min max avg increment decrement"),
    lists=words("$fillable $guarded $hidden $visible $casts $dates"),
    nests=words("raw"),
    start=_start,
)
