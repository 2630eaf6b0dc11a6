"""Steps that tie the names in each file to the entities that they mean."""

from collections.abc import Iterator
from dataclasses import asdict

from librarian.analysis.resolution.calibration import judge, shipped_counts
from librarian.analysis.resolution.memory import CACHE_SPACE, Memory, Resolving, Source, cache_key
from librarian.analysis.resolution.rows import Row
from librarian.analysis.resolution.rules import Rule
from librarian.languages import catalog
from librarian.model.staleness import Domain
from librarian.pipeline.context import Context
from librarian.pipeline.step import Stage, step
from librarian.pipeline.steps.extraction import READS, ParsedFiles, start_parsing
from librarian.store.cache import pack


@step(Stage.INFER, Domain.RELATIONSHIPS, reads=READS, ahead=start_parsing)
def resolutions(context: Context) -> None:
    """What each call, import, base and other use of a name leads to, with the rule that found it."""
    parsed = ParsedFiles(context)
    folders = {
        path: catalog.family(file.language)
        for path, file in parsed.files.items()
        if catalog.depth(file.language) == "resolved"
    }
    sources = {path: Source(folder, parsed.keys[path]) for path, folder in folders.items() if folder}
    slot = context.observed.repository.name
    memory = context.cache.get(CACHE_SPACE, cache_key(slot)) or Memory()
    text_hashes = dict(context.db.tuples("SELECT path, text_hash FROM files"))
    resolving = Resolving(memory, sources, text_hashes, lambda path: context.texts([path])[path] or "", parsed.facts)
    keys = {path: memory.files[path].result or "" for path in sources}

    def rows(paths: list[str]) -> Iterator[Row]:
        context.work["resolved"] += len(paths)
        for found in resolving.rows(paths):
            yield from found
        keys.update((path, memory.files[path].result or "") for path in paths)

    context.db.replace_parts("resolutions", "path", keys, rows)
    context.cache.put(CACHE_SPACE, [(slot, cache_key(slot), pack(memory))])


@step(Stage.INFER, Domain.RELATIONSHIPS)
def call_rules(context: Context) -> None:
    """How often each rule of call resolution is right in each language, as measured against compilers and traces."""
    languages = [one for one in catalog.languages().values() if one.depth == "resolved"]
    judged = (
        (one.name, rule.value, *judge(shipped_counts(), one.folder or "", rule)) for one in languages for rule in Rule
    )
    context.db.replace("call_rules", ((*row, asdict(confidence)) for *row, confidence in judged))
