"""BM25 over terms that are already split and stemmed. Each corpus is a Tantivy index of its own.

Tantivy's scores count deleted documents, so nothing is ever deleted. Instead each shard of the files is one segment,
which is written again whole when any of them changes. Scores are over all segments, as if there were one.
"""

import json
import math
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tantivy

from librarian.errors import Damaged
from librarian.store.files import write_atomically

_KEY, _FILE = "key", "file"
_HEAP_BYTES = 200_000_000
_DOCUMENTS_A_SHARD = 4_000  # At most, on average. These take about a tenth of a second to write.
_MOST_SHARDS = 64  # A search opens each, which takes 0.15 ms, and a build links to its files.
_LISTING, _SHARDS = "meta.json", "shards.json"  # Tantivy's list of segments, and ours.

Documents = Iterable[Sequence[str]]  # Each is its key, its file's path, then the terms of each field.


def shards_of(paths: Iterable[str], documents: int) -> list[list[str]]:
    """Their number is a power of two, so it seldom changes."""
    shards: list[list[str]] = [
        [] for _ in range(min(_MOST_SHARDS, 1 << (documents // _DOCUMENTS_A_SHARD).bit_length()))
    ]
    for path in paths:
        shards[zlib.crc32(path.encode()) % len(shards)].append(path)
    return shards


def write_corpus(
    folder: Path,
    fields: Sequence[str],
    keys: Sequence[str],
    produce: Callable[[list[int]], Iterable[tuple[int, Documents]]],
    threads: int = 1,
    meanwhile: Callable[[], object] = int,
) -> int:
    """Writes the shards whose key has changed, and returns how many documents there are in all.

    A shard's key must cover its documents. `produce` gives those of the shards that it is asked for, by number.
    `meanwhile` is called once, while the last shards are being written.
    """
    try:
        stored = json.loads((folder / _SHARDS).read_bytes())
    except (FileNotFoundError, ValueError):
        stored = {}
    folder.mkdir(parents=True, exist_ok=True)
    segments: dict[str, list[Any]] = {key: stored[key] for key in keys if key in stored}
    if outdated := [number for number, key in enumerate(keys) if key not in segments]:
        with ThreadPoolExecutor(threads) as pool:
            written: list[tuple[int, Future[dict[str, Any]]]] = []
            for number, documents in produce(outdated):
                if len(written) > threads:  # So that only a few shards' documents are held.
                    written[-threads - 1][1].result()
                written.append((number, pool.submit(_write_shard, folder, fields, documents)))
            meanwhile()
        for number, shard in written:
            listing = shard.result()
            segments[keys[number]] = listing["segments"]
    else:
        meanwhile()
        listing = json.loads((folder / _LISTING).read_bytes())
    listed = [segment for key in dict.fromkeys(keys) for segment in segments[key]]
    write_atomically(folder / _LISTING, json.dumps(listing | {"segments": listed}))
    write_atomically(folder / _SHARDS, json.dumps(segments), durable=False)
    kept = {segment["segment_id"].replace("-", "") for segment in listed}
    for file in folder.iterdir():
        if file.stem not in kept and file.name not in (_LISTING, _SHARDS):
            shutil.rmtree(file) if file.is_dir() else file.unlink()
    return sum(segment["max_doc"] for segment in listed)


def _write_shard(folder: Path, fields: Sequence[str], documents: Documents) -> dict[str, Any]:
    """As an index of its own, whose segments are then moved into the folder. Returns that index's listing."""
    schema = tantivy.SchemaBuilder()
    schema.add_bytes_field(_KEY, stored=True)
    schema.add_text_field(_FILE, tokenizer_name="raw", index_option="basic")
    for field in fields:
        schema.add_text_field(field, tokenizer_name="whitespace", index_option="freq")
    scratch = Path(tempfile.mkdtemp(dir=folder))
    # On one thread: a second reorders ties.
    writer = tantivy.Index(schema.build(), path=str(scratch)).writer(_HEAP_BYTES, num_threads=1)
    for key, path, *terms in documents:
        document = tantivy.Document()
        document.add_bytes(_KEY, key.encode())
        document.add_text(_FILE, path)
        for field, text in zip(fields, terms, strict=True):
            document.add_text(field, text)
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()
    listing: dict[str, Any] = json.loads((scratch / _LISTING).read_bytes())
    for segment in listing["segments"]:
        for file in scratch.glob(f"{segment['segment_id'].replace('-', '')}.*"):
            file.rename(folder / file.name)
    shutil.rmtree(scratch)
    return listing


@contextmanager
def _writable(folder: Path) -> Iterator[Path]:
    """Tantivy writes a lock file while it opens an index, so one in a read-only home is opened through links."""
    if os.access(folder, os.W_OK):
        yield folder
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as links:  # Its watcher may still be writing.
        for file in folder.glob("[!.]*"):
            Path(links, file.name).symlink_to(file)
        yield Path(links)


@contextmanager
def _damage_named() -> Iterator[None]:
    """Tantivy reads a file's inside only when a search needs it, and has one class for all errors."""
    try:
        yield
    except ValueError as error:
        raise Damaged(error) from error


class Corpus:
    def __init__(self, folder: Path) -> None:
        with _damage_named(), _writable(folder) as place:
            index = tantivy.Index.open(str(place))
            index.config_reader("manual")
            self._schema, self._searcher = index.schema, index.searcher()

    @property
    def size(self) -> int:
        return self._searcher.num_docs

    def frequency(self, field: str, term: str) -> int:
        with _damage_named():
            return self._searcher.doc_freq(field, term)

    def rarity(self, field: str, term: str) -> float:
        """The inverse document frequency."""
        return math.log((self._searcher.num_docs + 1) / (self.frequency(field, term) + 0.5))

    def search(
        self, field: str, weights: Mapping[str, float], limit: int, files: Collection[str] | None = None
    ) -> dict[str, float]:
        """The best keys with their scores, among `files` if given. Terms never pass through a query parser."""
        terms = [tantivy.Query.boost_query(self._term(field, term), weight) for term, weight in weights.items()]
        return self._best(terms, limit, files)

    def holding(
        self, field: str, weights: Mapping[str, float], limit: int, files: Collection[str] | None = None
    ) -> dict[str, float]:
        """As `search`, but a term gives a document its weight alone, however often it is there."""
        terms = [tantivy.Query.const_score_query(self._term(field, term), weight) for term, weight in weights.items()]
        return self._best(terms, limit, files)

    def _term(self, field: str, term: str) -> tantivy.Query:
        return tantivy.Query.term_query(self._schema, field, term, "freq")

    def _best(self, terms: Sequence[tantivy.Query], limit: int, files: Collection[str] | None) -> dict[str, float]:
        query, occur = tantivy.Query, tantivy.Occur
        wanted = query.boolean_query([(occur.Should, term) for term in terms])
        if files is not None:
            allowed = query.const_score_query(query.term_set_query(self._schema, _FILE, list(files)), 0.0)
            wanted = query.boolean_query([(occur.Must, wanted), (occur.Must, allowed)])
        with _damage_named():
            hits = self._searcher.search(wanted, limit, count=False).hits
            return {self._searcher.doc(address)[_KEY][0].decode(): score for score, address in hits}
