"""Steps that store pattern matches (sites), and combine them into routes, entry points and data models."""

from librarian.batches import batches
from librarian.digest import digest
from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.features.code.steps.extraction import READS, File, Rows, start_parsing, write_from_facts
from librarian.features.maps.wiring import entries
from librarian.features.maps.wiring.lookup import Lookup, Site
from librarian.features.maps.wiring.routes import Matcher, Route, Target, find_routes
from librarian.features.maps.wiring.tables import find_tables
from librarian.languages.facts import FileFacts
from librarian.model.entity import entity_id
from librarian.model.staleness import Domain
from librarian.shipped import sql
from librarian.sources import declared
from librarian.sources.declared.schemas import statements
from librarian.sources.documents import storable

_WIRING = ("sites", "files", "entities", "imports", "resolutions")


@step(Stage.EXTRACT, Domain.SEMANTICS, reads=READS, ahead=start_parsing)
def sites(context: Context) -> None:
    """Each place in code that matches a pattern: routes, settings, IO, logs, guards, models and the like."""

    def rows(file: File, facts: FileFacts) -> Rows:
        for one in facts.pattern_matches:
            yield file.path, one.line, one.end_line, entity_id(file.path, one.owner), *one[3:-1], [*one.parts.items()]

    write_from_facts(context, "sites", rows)


@step(Stage.EXTRACT, Domain.STRUCTURE, reads=READS)
def declared_sites(context: Context) -> None:
    """Settings, API operations, tables, scheduled jobs and alerts that are declared outside code."""
    query = "SELECT path, role, text_hash FROM files WHERE skipped IS NULL AND role NOT IN ('vendored', 'test')"
    files = {path: (role, text_hash) for path, role, text_hash in context.db.tuples(query)}
    keys = {path: digest(*file) for path, file in files.items() if declared.readers(path, file[0])}

    def rows(paths: list[str]) -> Rows:
        for batch in batches(paths):
            for path, text in context.texts(batch).items():
                for one in declared.read(path, files[path][0], text):
                    yield storable((path, one.line, one.line, path, *one[1:5], "", False, [*one.parts.items()]))

    context.db.replace_parts("declared_sites", "path", keys, rows)


@step(Stage.INFER, Domain.RELATIONSHIPS, reads=_WIRING)
def routes(context: Context) -> None:
    """Each HTTP route outside tests, with its prefixes and mounts followed, its handler and its guards."""
    found = _sites(context, "route router mount access raise")
    found = found if any(site.kind == "route" for site in found) else []
    context.db.replace("routes", find_routes(found, _lookup(context, found)))


@step(Stage.INFER, Domain.RELATIONSHIPS, reads=(*_WIRING, "routes"))
def route_clients(context: Context) -> None:
    """Each HTTP request made in code, in any language, with the route that serves it."""
    targets = [Target(*row) for row in context.db.tuples("SELECT method, url, handler, path FROM routes ORDER BY ALL")]
    # A test that declares routes of its own is asking those.
    query = "SELECT DISTINCT path FROM sites JOIN files USING (path) WHERE kind = 'route' AND role = 'test'"
    apart = set(context.db.column(query))
    requests = [site for site in _sites(context, "client", with_tests=True) if targets and site.path not in apart]
    lookup, matcher = _lookup(context, [site for site in requests if "${" in site.name]), Matcher(targets)
    rows = (
        (site.owner, site.path, site.line, *route[:3], route.handler.partition("::")[0], matched)
        for site in requests
        for route, matched in matcher.match(site, lookup.expanded(site, site.name))
    )
    context.db.replace("route_clients", dict.fromkeys(rows))


@step(Stage.INFER, Domain.SEMANTICS, reads=(*_WIRING, "routes"))
def entry_points(context: Context) -> None:
    """Where execution starts: routes, commands, programs, workers, scheduled tasks and threads."""
    found = _sites(context, "command main task")
    known = [Route(*row) for row in context.db.tuples("SELECT * FROM routes")]
    lookup = Lookup(context.db, {site.path for site in found} | {route.path for route in known if route.is_inline})
    rows = [*entries.of_sites(found, lookup), *(entries.of_route(route, lookup) for route in known)]
    context.db.replace("entry_points", rows)


@step(Stage.INFER, Domain.STRUCTURE, reads=(*_WIRING, "declared_sites"))
def models(context: Context) -> None:
    """Each database table or model class, with its columns, keys, migrations, readers and writers."""
    found = _sites(context, "model column table migration sql io")
    found += [
        site._replace(kind=one.kind, category=one.category, operation=one.operation, name=one.name, parts=one.parts)
        for site in found
        if site.kind == "sql"
        for one in statements(site.part("statement"))
    ]
    found += _sites(context, "table migration", table="declared_sites")
    rows = (
        (
            *(table.name, table.model, table.framework, table.path, table.line, [*table.columns], table.primary_key),
            [f"{column} -> {target}" for column, target in table.foreign_keys.items()],
            *([*table.schemas.items()], [*table.migrations.items()], sorted(table.readers), sorted(table.writers)),
        )
        for table in find_tables(found, _lookup(context, [site for site in found if site.kind != "sql"]))
    )
    context.db.replace("models", rows)


def _sites(context: Context, kinds: str, with_tests: bool = False, table: str = "sites") -> list[Site]:
    query = sql("queries/maps/sites_of_kinds").format(table=table)
    return [Site(*row) for row in context.db.tuples(query, kinds=kinds.split(), with_tests=with_tests)]


def _lookup(context: Context, found: list[Site]) -> Lookup:
    return Lookup(context.db, {site.path for site in found})
