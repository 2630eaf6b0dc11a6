"""Steps that resolve the names in each file to entities."""

from collections import deque
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.engine.workers import result_of
from librarian.features.code.resolution.calibration import judge, shipped_counts
from librarian.features.code.resolution.memory import Resolving, Source, StoredMemory
from librarian.features.code.resolution.outcome import Outcome
from librarian.features.code.resolution.rows import Fields
from librarian.features.code.resolution.rules import Rule
from librarian.features.code.resolution.worker_inputs import resolve_share, shares, write_inputs
from librarian.features.code.steps.extraction import READS, ParsedFiles, start_parsing
from librarian.languages import catalog
from librarian.model.staleness import Domain
from librarian.store.cache import unpack

_WORTH_SHARING = 300  # Files. Each worker first loads the declarations that it needs, as the others do.


@step(Stage.INFER, Domain.RELATIONSHIPS, reads=READS, ahead=start_parsing)
def resolutions(context: Context) -> None:
    """The target of each call, import, base class and other use of a name, with the rule that resolved it."""
    parsed = context.once(ParsedFiles)
    languages = {file.language for file in parsed.files.values()}
    folders = {one: folder for one in languages if catalog.depth(one) == "resolved" and (folder := catalog.family(one))}
    sources = {
        path: Source(folders[file.language], parsed.keys[path])
        for path, file in parsed.files.items()
        if file.language in folders
    }
    stored = StoredMemory(context.cache, context.observed.repository.name)
    memory, text_hashes = stored.memory, parsed.text_hashes
    resolving = Resolving(memory, sources, text_hashes, lambda path: context.texts([path])[path] or "", parsed.facts)
    keys = {path: memory.files[path].result or "" for path in sources}

    def in_workers(paths: list[str]) -> Iterator[Outcome]:
        with TemporaryDirectory(dir=context.db.folder) as folder:
            inputs = Path(folder, "inputs")
            sizes = write_inputs(
                inputs, resolving.listings, parsed.facts(list(sources)), context.texts(list(text_hashes))
            )
            jobs = deque(context.workers.submit(resolve_share, (inputs, share)) for share in shares(paths, sizes))
            while jobs:
                outcomes, texts_read = unpack(result_of(jobs.popleft(), 0))
                resolving.note_read(texts_read)
                yield from outcomes

    def rows(paths: list[str]) -> Iterator[Fields]:
        context.work["resolved"] += len(paths)
        is_much = len(paths) >= max(_WORTH_SHARING, len(sources) // 2) and context.workers.is_worth(len(paths))
        for found in resolving.remembering(paths, in_workers(paths)) if is_much else resolving.rows(paths):
            yield from found
        keys.update((path, memory.files[path].result or "") for path in paths)

    context.db.replace_parts("resolutions", "path", keys, rows)
    stored.save()


@step(Stage.INFER, Domain.RELATIONSHIPS)
def call_rules(context: Context) -> None:
    """The precision of each call resolution rule in each language, measured against compilers and traces."""
    languages = [one for one in catalog.languages().values() if one.depth == "resolved"]
    judged = (
        (one.name, rule.value, *judge(shipped_counts(), one.folder or "", rule)) for one in languages for rule in Rule
    )
    context.db.replace("call_rules", ((*row, asdict(confidence)) for *row, confidence in judged))
