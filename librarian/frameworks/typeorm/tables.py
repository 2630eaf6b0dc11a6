"""TypeORM's entities, and their use through repositories, the manager and query builders."""

from collections.abc import Callable, Iterator

from librarian.frameworks.wiring.inflection import underscored
from librarian.frameworks.wiring.tables.code import SCRIPTS, WORD, Code
from librarian.frameworks.wiring.tables.flow import Flow
from librarian.frameworks.wiring.tables.queries import Queries, Rows, Shape
from librarian.frameworks.wiring.tables.table import Relation, Table, column
from librarian.frameworks.wiring.tables.term import NOTHING, Definition, Kind, Term
from librarian.languages.semantics import words

_MOST_EMBEDDED = 2  # Levels. Each multiplies the work.
Naming = Callable[[str], str]


def tables(code: Code) -> list[Table]:
    if not code.imports(r"typeorm|@[\w-]+/typeorm"):
        return []
    naming: Naming = underscored if code.files(SCRIPTS, "SnakeNamingStrategy") else str
    classes = code.definitions(code.files(SCRIPTS, r"@(?:Child)?Entity\("))
    entities = [one for one in classes if one.mark("Entity", "ChildEntity") is not NOTHING]
    found: dict[str, Table] = {}
    for model in sorted(entities, key=lambda one: len(code.lineage(one))):
        parent = next((found[one.id] for one in code.lineage(model)[1:] if one.id in found), None)
        if parent and model.mark("Entity") is NOTHING:
            table = parent
            table.holders.append(model.id)
        else:
            name = code.text(model.path, model.mark("Entity").get("name", 0)) or underscored(model.name)
            table = found[model.id] = Table.of(name, "typeorm", model)
        _add_fields(code, table, model, naming, "", _MOST_EMBEDDED)
    by_name = {one.model_name: one for one in found.values()}
    joins = (_join_tables(code, found[one.id], one, by_name, naming) for one in entities if one.id in found)
    return [*found.values(), *(one for own in joins for one in own)]


def _add_fields(code: Code, table: Table, type: Definition, naming: Naming, prefix: str, levels: int) -> None:
    for field in code.fields(code.lineage(type)):
        relation = field.mark("ManyToOne", "OneToOne", "OneToMany", "ManyToMany")
        mark = next((one for one in field.marks if one.name.endswith("Column") and one.name != "JoinColumn"), None)
        if relation is not NOTHING:
            given, join = relation.get(0), field.mark("JoinColumn")
            target = given.text or "".join([*(one.name for one in given.items), *WORD.findall(field.type.name)][:1])
            is_own = relation.name == "ManyToOne" or join is not NOTHING
            name = join.get("name").text or naming(f"{field.name}Id") if is_own else ""
            table.relations[field.name] = Relation(target, relation.name.endswith("Many"), name)
            if name in table.columns:
                table.columns[name] = table.columns[name]._replace(references=target)
            elif name:
                table.add(name, field, references=target)
        elif mark and mark.get(0).kind is Kind.FUNCTION:
            for embedded in code.named(field.path, mark.get(0))[: bool(levels)]:
                own = "" if mark.get("prefix").name == "false" else mark.get("prefix").text or field.name
                _add_fields(code, table, embedded, naming, prefix + own, levels - 1)
        elif mark and mark.name != "VirtualColumn":
            name = mark.get("name").text or naming(field.name)
            name = naming(prefix + name.capitalize()) if prefix else name
            target = table.columns[name].references if name in table.columns else ""
            table.add(name, field, mark.name.startswith("Primary") or mark.says("primary"), target)


def _join_tables(
    code: Code, owner: Table, model: Definition, by_name: dict[str, Table], naming: Naming
) -> Iterator[Table]:
    for field in code.fields(code.lineage(model)):
        mark, relation = field.mark("JoinTable"), owner.relations.get(field.name)
        if mark is not NOTHING and relation and (other := by_name.get(relation.target)):
            name = mark.get("name").text or underscored(f"{owner.name}_{field.name}_{other.name}")
            table = Table(name, "typeorm", field.path, mark.line, field.end_line)
            for option, side in (("joinColumn", owner), ("inverseJoinColumn", other)):
                first, *rest = side.name.split("_")
                given = [*mark.get(option, f"{option}s").listed(), NOTHING][0].get("name").text
                name = given or naming(first + "".join(map(str.capitalize, rest)) + "Id")
                table.columns[name] = column(name, field.path, mark.line, True, side.name)
            yield table


def _start(flow: Flow, path: str, term: Term) -> Rows | None:
    """`getRepository(User)`, `manager.find(User, ...)` and `.from(User)` name the entity in their first argument."""
    is_start = term.name in ("getRepository", "createQueryBuilder", "from", "into")
    is_query = term.name in QUERIES.many or term.name in QUERIES.one or term.name in QUERIES.other | QUERIES.writes
    rows = flow.rows(path, term.get(0)) if term.kind is Kind.CALL and (is_start or is_query) else None
    if not rows or rows.queries is not QUERIES:
        return None
    is_of_manager = bool(term.holder and term.holder.name.lower().endswith("manager") and term.name in QUERIES.writes)
    if rows.shape is not Shape.MODEL and not is_of_manager:
        return None
    if is_query or term.name in ("from", "into"):
        is_write = term.name in QUERIES.writes or term.link("insert", "delete") is not NOTHING
        flow.touch(path, term, rows, is_write)
    return (
        None
        if term.name in QUERIES.other
        else rows._replace(shape=Shape.ROW if term.name in QUERIES.one else Shape.QUERY)
    )


_BUILDING = words(
    """where andWhere orWhere having orderBy addOrderBy groupBy addGroupBy leftJoin innerJoin leftJoinAndSelect
    innerJoinAndSelect"""
)
QUERIES = Queries(
    SCRIPTS,
    words("typeorm"),
    same=words("createQueryBuilder"),
    many=_BUILDING | words("find findBy findByIds select addSelect limit offset take skip getMany"),
    one=words("findOne findOneBy findOneOrFail findOneByOrFail getOne getOneOrFail save"),
    other=words("count countBy exists existsBy findAndCount getCount getManyAndCount getRawOne getRawMany"),
    writes=words("save insert update upsert delete remove softDelete softRemove restore increment decrement clear"),
    makes=words("create merge"),
    naming=words("select addSelect relations"),
    naming_first=_BUILDING,
    nests=words("where select order relations"),
    conditions=words("where"),
    start=_start,
)
