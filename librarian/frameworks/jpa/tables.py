"""JPA's entities, and their use through Spring Data's repositories and the entity manager."""

import re
from collections.abc import Callable, Iterator

from librarian.frameworks.wiring.inflection import underscored
from librarian.frameworks.wiring.tables.code import WORD, Code
from librarian.frameworks.wiring.tables.flow import Flow
from librarian.frameworks.wiring.tables.queries import Queries, Rows, Shape
from librarian.frameworks.wiring.tables.table import Column, Relation, Table, column
from librarian.frameworks.wiring.tables.term import NOTHING, Definition, Kind, Term
from librarian.languages.semantics import words

_ENDINGS = (".java", ".kt")
_READS = re.compile(r"find|get|read|query|search|stream|count|exists")
_WRITES = re.compile(r"save|delete|remove|update|insert")
_BETWEEN_FIELDS = re.compile(r"(?:And|Or|OrderBy|Asc|Desc)(?=[A-Z])")
_MOST_EMBEDDED = 2  # Levels. Each multiplies the work.
Naming = Callable[[str], str]


def tables(code: Code) -> Iterator[Table]:
    if not code.imports(r"(?:jakarta|javax)\.persistence"):
        return
    # Spring Boot and Micronaut put every name in snake case. Hibernate alone keeps it.
    is_kept = not code.imports(r"org\.springframework|io\.micronaut") or code.files(
        (".properties", ".yml", ".yaml"), "PhysicalNamingStrategyStandardImpl"
    )
    naming: Naming = str if is_kept else underscored
    entities = [one for one in code.definitions(code.files(_ENDINGS, r"@Entity\b")) if _has(one, "Entity")]
    found: dict[str, Table] = {}
    keys: list[tuple[Definition, Column]] = []
    for model in sorted(entities, key=lambda one: len(code.lineage(one))):
        lineage = [one for one in code.lineage(model) if _has(one, "Entity", "MappedSuperclass")]
        root = [one for one in lineage if _has(one, "Entity")][-1]
        strategy = root.mark("Inheritance").get("strategy").name
        parent = next((found[one.id] for one in lineage[1:] if one.id in found), None)
        if parent and strategy not in ("JOINED", "TABLE_PER_CLASS"):
            table = parent
            table.holders.append(model.id)
        elif strategy == "TABLE_PER_CLASS" and "abstract" in model.modifiers:
            continue
        else:
            name = _given(code, model, "Table") or _given(code, model, "Entity") or model.name
            table = found[model.id] = Table.of(naming(name), "jpa", model)
            yield table
        if parent and strategy == "JOINED":
            table.columns |= {name: one for name, one in parent.columns.items() if one.is_primary}
            lineage = lineage[: next(at for at, one in enumerate(lineage) if at and one.id in found)]
        for field in code.fields(lineage):
            own = table
            name = naming(code.text(field.path, field.mark("Column", "JoinColumn").get("table")))
            if name and name != table.name:  # A `@SecondaryTable`.
                if name not in found:
                    found[name] = Table(name, "jpa", model.path, model.line, model.end_line)
                    found[name].columns = {key: one for key, one in table.columns.items() if one.is_primary}
                    yield found[name]
                own = found[name]
            yield from _add_field(code, own, field, naming, _MOST_EMBEDDED)
            if _has(field, "OneToMany") and (key := _given(code, field, "JoinColumn")):
                keys.append((field, column(naming(key), field.path, field.mark("JoinColumn").line, False, table.name)))
    for field, one in keys:  # The owner of a list declares the key, and the table of its items holds it.
        for other in filter(None, (found.get(type.id) for type in code.named(field.path, field.type))):
            other.columns.setdefault(one.name, one)


def _has(one: Definition, *marks: str) -> bool:
    return one.mark(*marks) is not NOTHING


def _given(code: Code, one: Definition, *marks: str) -> str:
    return code.text(one.path, one.mark(*marks).get("name")).strip('`"')


def _add_field(code: Code, table: Table, field: Definition, naming: Naming, levels: int) -> Iterator[Table]:
    """Gives the join table that it declares, if any."""
    getter = code.definition(f"{field.path}::{field.parent}.get{field.name[:1].upper()}{field.name[1:]}")
    field = field._replace(marks=field.marks + (getter.marks if getter else ()))
    target = "".join(WORD.findall(field.type.name)[-1:])
    if _has(field, "Transient", "Formula") or re.search(r"\b(?:static|transient)\s", field.head):
        return
    if _has(field, "JoinTable", "CollectionTable", "ElementCollection"):
        yield _join_table(code, table, field, target, naming)
    embedded = [one for one in code.named(field.path, field.type) if _has(one, "Embeddable")]
    if _has(field, "OneToMany", "ManyToMany", "ElementCollection"):
        table.relations[field.name] = Relation(target, True)
    elif _has(field, "ManyToOne", "OneToOne"):
        is_own = not field.mark("OneToOne").get("mappedBy").text and not _has(field, "JoinTable")
        name = naming(_given(code, field, "JoinColumn") or f"{field.name}_id") if is_own else ""
        table.relations[field.name] = Relation(target, False, name)
        if name:
            table.add(name, field, _has(field, "Id", "MapsId"), target)
    elif embedded:
        for inner in code.fields(embedded[:1]) if levels else ():
            key = (Term(Kind.CALL, "Id", 0),) if _has(field, "EmbeddedId") else ()
            yield from _add_field(code, table, inner._replace(marks=inner.marks + key), naming, levels - 1)
    else:
        table.add(naming(_given(code, field, "Column") or field.name), field, _has(field, "Id"))


def _join_table(code: Code, owner: Table, field: Definition, target: str, naming: Naming) -> Table:
    mark = field.mark("JoinTable", "CollectionTable", "ElementCollection")
    mark = field.mark("CollectionTable") if _has(field, "CollectionTable") else mark
    is_link = mark.name == "JoinTable"
    name = _given(code, field, mark.name) or f"{owner.name if is_link else owner.model_name}_{field.name}"
    table = Table(naming(name), "jpa", field.path, mark.line, field.end_line)
    sides = [("joinColumns", f"{owner.model_name}_id", owner.name)]
    sides += [("inverseJoinColumns", f"{field.name}_id", target)] if is_link else []
    for option, usual, other in sides:
        for one in mark.get(option).listed() or [NOTHING]:
            name = naming(code.text(field.path, one.get("name")) or usual)
            table.columns[name] = column(name, field.path, one.line or mark.line, references=other)
    if not is_link:
        table.add(naming(_given(code, field, "Column") or field.name), field)
    return table


def _start(flow: Flow, path: str, term: Term) -> Rows | None:
    if term.kind is Kind.TYPE:
        return _of_repository(flow, path, term)
    if term.kind is not Kind.CALL or not term.holder:
        return None
    rows, name = flow.rows(path, term.holder), term.name
    if not rows and name in ("find", "getReference", "persist", "merge", "remove"):
        is_manager = re.search(r"(?i)^em$|entityManager|session", term.holder.name)
        rows = flow.rows(path, term.get(0)) if is_manager else None
    elif not rows or rows.shape is not Shape.QUERY:
        return None
    is_write = bool(_WRITES.match(name)) or name in ("persist", "merge")
    if not rows or not (is_write or _READS.match(name)):
        return None
    flow.touch(path, term, rows, is_write)
    for part in _BETWEEN_FIELDS.split(name.partition("By")[2]):  # As in `findByLastNameStartingWith`.
        fields = (one for one in rows.table.columns.values() if part.lower().startswith(one.field.lower()))
        if found := max(fields, key=lambda one: len(one.field), default=None):
            flow.catalog.use(rows.table, found.name, path, term, "read", "query")
    declared = flow.code.named(path, term)
    if declared or re.match("count|exists|delete|remove", name):
        return flow.rows(declared[0].path, declared[0].type) if declared else None
    return rows._replace(shape=Shape.LIST if "All" in name else Shape.ROW)


def _of_repository(flow: Flow, path: str, type: Term) -> Rows | None:
    """One that is defined elsewhere is known by its name."""
    declared = flow.code.named(path, type)[:1] if "<" not in type.name else []
    bases = (one.name for found in declared for own in flow.code.lineage(found) for one in own.bases)
    names = [found[1] for one in bases if (found := re.search(r"Repository\w*<\s*(\w+)", one))]
    names += [type.name.removesuffix("Repository")] if not declared and type.name.endswith("Repository") else []
    table = next(filter(None, (flow.catalog.model(name, path) for name in names)), None)
    return Rows(table, Shape.QUERY, QUERIES) if table else None


QUERIES = Queries(_ENDINGS, words("jpa"), start=_start)
