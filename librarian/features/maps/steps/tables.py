"""Steps that find database tables and their uses."""

from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.frameworks.wiring.project import READS, Project
from librarian.frameworks.wiring.tables import find_tables
from librarian.model.staleness import Domain
from librarian.sources.declared.schemas import statements


@step(Stage.INFER, Domain.STRUCTURE, reads=(*READS, "declared_sites"))
def models(context: Context) -> None:
    """Each database table or model class, with its columns, keys, migrations, readers and writers."""
    project = Project(context)
    found = [*project.sites("model column table migration sql io")]
    found += [
        site._replace(kind=one.kind, category=one.category, operation=one.operation, name=one.name, parts=one.parts)
        for site in found
        if site.kind == "sql"
        for one in statements(site.part("statement"))
    ]
    found += project.sites("table migration", table="declared_sites")
    project.lookup.load({site.path for site in found if site.kind != "sql"})
    rows = [
        (
            *(table.name, table.model, table.framework, table.path, table.line, [*table.columns], table.primary_key),
            [f"{column} -> {target}" for column, target in table.foreign_keys.items()],
            *([*table.schemas.items()], [*table.migrations.items()], sorted(table.readers), sorted(table.writers)),
            *(id := f"{table.path}::table:{table.name}", table.line),
            [(f"{id}.{name}", name, name, table.path, table.line, name) for name in table.columns],
            [(owner.partition("::")[0], 1, owner, id, "read", "query") for owner in sorted(table.readers)],
        )
        for table in find_tables(found, project.lookup)
    ]
    context.db.replace("models", rows)
