"""ActiveRecord's models, its schema and migrations, and its queries."""

import re
from collections import defaultdict
from collections.abc import Iterator

from librarian.frameworks.wiring.inflection import plural, singular, underscored
from librarian.frameworks.wiring.tables.code import Code
from librarian.frameworks.wiring.tables.queries import Queries
from librarian.frameworks.wiring.tables.table import Change, Column, Relation, Table, column, last_name
from librarian.frameworks.wiring.tables.term import NOTHING, Definition, Kind, Term
from librarian.languages.semantics import words

_BASE = r"(?:::)?(?:ActiveRecord::Base|(?:\w+::)*ApplicationRecord)"
_RELATIONS = words("belongs_to has_one has_many has_and_belongs_to_many")
_NOT_TYPES = words(
    """index remove_index rename_index foreign_key remove_foreign_key check_constraint remove_check_constraint change
    change_default change_null unique_constraint exclusion_constraint column_exists? index_exists?"""
)
# What a migration's own method is called on the table in a block.
_ON_TABLE = {"add_column": "column", "remove_column": "remove", "remove_columns": "remove", "rename_column": "rename"}
_ON_TABLE |= {"add_reference": "references", "add_belongs_to": "references", "remove_reference": "remove_references"}
_ON_TABLE |= {"add_timestamps": "timestamps", "remove_timestamps": "remove_timestamps", "change_column": "change"}
_GENERATED = re.compile(r"^(?:saved_change_to_|will_save_change_to_)|(?:_changed|_was|_before_last_save)?\??$")


def tables(code: Code) -> list[Table]:
    paths = code.files((".rb",), r"<\s*" + _BASE)
    classes = [one for one in code.classes(paths, _BASE) if not re.search(r"(?:^|/)db/", one.path)]
    said: dict[str, list[Term]] = defaultdict(list)
    for path, call in code.calls(sorted({one.path for model in classes for one in code.lineage(model)})):
        said[f"{path}::{call.owner}"] += [call] if call.holder and call.holder.kind is Kind.CLASS else []
    prefixes = _prefixes(code) if classes else {}
    by_class: dict[str, Table] = {}
    by_name: dict[str, Table] = {}
    for model in sorted(
        classes, key=lambda one: (sum(base.kind == "class" for base in code.lineage(one)), len(one.key))
    ):
        settings = {one.name: one.get(0) for one in said[model.id] if one.is_assigned or not one.items}
        if model.name == "ApplicationRecord" or settings.keys() & {"abstract_class", "primary_abstract_class"}:
            continue
        parent = next((by_class[one.id] for one in code.lineage(model)[1:] if one.id in by_class), None)
        given = code.template(model.path, settings.get("table_name", NOTHING)).replace("${}", "")
        name = last_name(given) or (parent.name if parent else _usual_name(model, prefixes))
        by_class[model.id] = table = by_name.setdefault(name, Table.of(name, "rails", model))
        table.holders += [model.id] if table.model != model.id else []
        prefixes[model.key] = f"{singular(name)}_"
        for call in (one for type in code.lineage(model) for one in said[type.id]):
            _declare(table, call)
    return [*by_name.values()]


def _prefixes(code: Code) -> dict[str, str]:
    """Of the tables in a module or an engine, by its name."""
    paths = code.files((".rb",), r"def self\.table_name_prefix|isolate_namespace")
    engines = (call.get(0).name for _, call in code.calls(paths) if call.name == "isolate_namespace")
    given = (one for one in code.definitions(paths) if one.name == "table_name_prefix")
    return {name: f"{underscored(name)}_" for name in engines} | {one.parent or "": one.value.text for one in given}


def _usual_name(model: Definition, prefixes: dict[str, str]) -> str:
    *modules, name = re.split(r"\.|::", model.key.partition("#")[0])
    around = (".".join(modules[:end]) for end in range(len(modules), 0, -1))
    return next((prefixes[one] for one in around if one in prefixes), "") + plural(underscored(name))


def _declare(table: Table, call: Term) -> None:
    name = call.get(0).text
    if call.name == "scope":
        table.scopes.add(name)
    elif call.name in _RELATIONS and name:
        is_many = call.name.endswith("many")
        usual = singular(call.get("source").text or name) if is_many else call.get("source").text or name
        target = "" if call.says("polymorphic") else last_name(call.get("class_name").text) or usual.replace("_", "")
        key = call.get("foreign_key").text or f"{name}_id" if call.name == "belongs_to" else ""
        table.relations.setdefault(name, Relation(target, is_many, key))


def changes(code: Code) -> Iterator[Change]:
    pattern = r"ActiveRecord::(?:Schema|Migration)|(?m)^\s*(?:create_table|add_column)\b"
    for path, call in code.calls([path for path in code.files((".rb",), pattern) if re.search(r"(?:^|/)db/", path)]):
        holder = call.holder.plain if call.holder else NOTHING
        is_in_block = holder.kind is Kind.GIVEN and holder.name.endswith("_table")
        name = code.text(path, (holder if is_in_block else call).get(0))
        change = Change("alter", name, "rails", path, call.line, call.owner, is_final=path.endswith("db/schema.rb"))
        names = [one.text for one in call.arguments if one.text]
        if name and is_in_block:
            yield _of_columns(change, call.name, names, call)
        elif name and call.name in _ON_TABLE:
            yield _of_columns(
                change,
                _ON_TABLE[call.name],
                names[1 : None if call.name[-1] == "s" else 3 if "rename" in call.name else 2],
                call,
            )
        elif name and (found := _of_table(change, call)):
            yield found


def _of_table(change: Change, call: Term) -> Change | None:
    def made(names: list[str], is_primary: bool = False) -> list[Column]:
        return [column(name, change.path, call.line, is_primary) for name in names]

    both = sorted([change.table, call.get(1).text])
    match call.name:
        case "create_table":
            key = call.get("primary_key")
            keys = [] if call.get("id").name == "false" or key.kind is Kind.LIST else [key.text or "id"]
            return change._replace(verb="create", columns=made(keys, True))
        case "create_virtual_table":
            return change._replace(
                verb="create", columns=made([one for one in call.get(2).texts() if one.isidentifier()])
            )
        case "create_join_table" | "drop_join_table":
            name, verb = call.get("table_name").text or "_".join(both), call.name.partition("_")[0]
            return change._replace(verb=verb, table=name, columns=made([f"{singular(one)}_id" for one in both]))
        case "drop_table" | "drop_virtual_table":
            return change._replace(verb="drop")
        case "rename_table":
            return change._replace(new_name=call.get(1).text)
        case "add_foreign_key":
            target = call.get(1).text
            return change._replace(foreign_keys={call.get("column").text or f"{singular(target)}_id": target})
    return change if call.name in ("add_index", "change_column_null", "change_column_default") else None


def _of_columns(change: Change, method: str, names: list[str], call: Term) -> Change:
    if method in _NOT_TYPES:
        return change
    if method == "rename":
        return change._replace(renamed={names[0]: names[1]} if len(names) > 1 else {})
    if method.endswith(("references", "belongs_to")):
        key = call.get("foreign_key")
        targets = {f"{name}_id": key.get("to_table").text or plural(name) for name in names}
        change = change._replace(foreign_keys=targets if key.name == "true" or key.pairs else {})
        names = [*(f"{name}_type" for name in names if call.says("polymorphic")), *targets]
    names = ["created_at", "updated_at"] if method.endswith("timestamps") else names
    if method.startswith("remove"):
        return change._replace(dropped=names)
    is_primary = method == "primary_key" or call.says("primary_key")
    names = names[:1] if method in ("column", "primary_key") else names
    return change._replace(columns=[column(name, change.path, call.line, is_primary) for name in names])


def _both(names: str) -> frozenset[str]:
    return frozenset(name + end for name in names.split() for end in ("", "!"))


QUERIES = Queries(
    (".rb", ".erb", ".rake", ".jbuilder"),
    words("rails"),
    many=words(
        """all where not or and order reorder limit offset joins left_joins left_outer_joins includes preload eager_load
        select distinct group having unscoped unscope merge lock from references rewhere find_each in_batches"""
    ),
    one=_both(
        """find find_by first last take sole create find_or_create_by find_or_initialize_by first_or_create
        first_or_initialize"""
    ),
    other=words("count exists? pluck pick ids sum maximum minimum average"),
    writes=_both(
        """create save update update_all update_attribute update_attributes update_column update_columns destroy delete
        destroy_all delete_all destroy_by delete_by insert insert_all upsert upsert_all find_or_create_by
        create_or_find_by first_or_create touch increment decrement toggle update_counters increment_counter"""
    ),
    makes=words("new build assign_attributes"),
    naming=words(
        """order reorder select group pluck pick joins left_joins left_outer_joins includes preload eager_load touch
        validates validates_presence_of validates_uniqueness_of validates_length_of validates_format_of"""
    ),
    naming_first=_both(
        """where not having find_by exists? count sum maximum minimum average update_all update_attribute update_column
        increment decrement toggle increment_counter"""
    ),
    nests=words("sql"),
    field_of=lambda name: _GENERATED.sub("", name),
)
