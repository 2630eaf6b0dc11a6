"""Steps that analyse the whole file graph. Their inputs have no line numbers, so most edits do not rerun them."""

from collections import Counter
from contextlib import suppress

from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.features.code.components import Codebase, discover
from librarian.features.code.graphs import Edge, cycles, discounted, louvain, mutual_neighbours, page_rank
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.settings import PROJECT_FILE
from librarian.shipped import sql
from librarian.sources.globs import matcher
from librarian.store.embedding_model import vector_space
from librarian.store.vectors import VectorsUnavailable

_NEIGHBOURS = 5  # Few enough that a file on a subject of its own has no mutual neighbour.


@step(Stage.INFER, Domain.RELATIONSHIPS, reads=("file_roles", "file_edges"))
def file_ranks(context: Context) -> None:
    """Each code file's PageRank in the dependency graph, and the import cycle that it is in, if any."""
    rows = context.db.tuples("SELECT source, target, weight, is_import FROM file_edges")
    edges = [Edge(*row[:3]) for row in rows]
    fan_out, fan_in = Counter(edge.source for edge in edges), Counter(edge.target for edge in edges)
    paths = {*context.db.column("SELECT path FROM file_roles WHERE is_code"), *fan_in, *fan_out}
    scores = page_rank(list(paths), edges)
    imports = ((source, target) for source, target, _, is_import in rows if is_import)
    cycle = {path: (group[0], len(group)) for group in cycles(imports) for path in group}
    ranked = enumerate(sorted(paths, key=lambda path: (-scores[path], path)), 1)
    context.db.replace(
        "file_ranks",
        (
            (path, scores[path], rank, fan_in[path], fan_out[path], *cycle.get(path, (None, None)))
            for rank, path in ranked
        ),
    )


@step(Stage.INFER, Domain.STRUCTURE, reads=("file_roles", "directories", "file_edges"), sources=(Source.SETTINGS,))
def components(context: Context) -> None:
    """The repository's components (at most 50), each with its files and cohesion."""
    settings, db = context.observed.project.components, context.db
    sources = frozenset(db.column("SELECT path FROM file_roles WHERE is_source"))
    codebase = Codebase(
        db.column("SELECT path FROM file_roles ORDER BY path"),
        sources,
        frozenset(db.column("SELECT directory FROM directories WHERE manifest IS NOT NULL")),
        discounted([Edge(*row) for row in db.tuples(sql("queries/code/source_edges"))], len(sources)),
    )
    declared, free = {}, set(codebase.paths)
    for name, patterns in settings.paths.items():
        declared[name] = sorted(filter(matcher(patterns, PROJECT_FILE), free))
        free.difference_update(declared[name])
    db.replace("components", discover(codebase, settings.method, declared))


@step(Stage.INFER, Domain.SEMANTICS, reads=("embedded_files",), sources=(Source.VECTORS,))
def embedding_clusters(context: Context) -> None:
    """Clusters of source files on similar topics, by Louvain over mutual nearest neighbours of their embeddings."""
    hashes, vectors = dict(context.db.tuples("SELECT path, text_hash FROM embedded_files")), {}
    if hashes and (space := vector_space(context.observed.repository)):
        # The `vectors` step reports a server that does not answer.
        with suppress(VectorsUnavailable), space.reading() as stored:
            found = stored.get(set(hashes.values()))
            vectors = {path: found[text] for path, text in hashes.items() if text in found}
    context.db.replace("embedding_clusters", sorted(louvain(mutual_neighbours(vectors, _NEIGHBOURS)).items()))
