"""BM25 over terms that are already split and stemmed. Each corpus is a Tantivy index of its own."""

import math
import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

import tantivy

_KEY, _FILE = "key", "file"
_HEAP_BYTES = 200_000_000


def write_corpus(folder: Path, fields: Sequence[str], documents: Iterable[Sequence[str]]) -> int:
    """Each document is its key, its file's path, then the terms of each field. Returns how many there were."""
    schema = tantivy.SchemaBuilder()
    schema.add_bytes_field(_KEY, stored=True)
    schema.add_text_field(_FILE, tokenizer_name="raw", index_option="basic")
    for field in fields:
        schema.add_text_field(field, tokenizer_name="whitespace", index_option="freq")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    # Whole, and on one thread: scores count deleted documents, and a second thread reorders ties.
    writer = tantivy.Index(schema.build(), path=str(folder)).writer(_HEAP_BYTES, num_threads=1)
    count = 0
    for key, path, *terms in documents:
        document = tantivy.Document()
        document.add_bytes(_KEY, key.encode())
        document.add_text(_FILE, path)
        for field, text in zip(fields, terms, strict=True):
            document.add_text(field, text)
        writer.add_document(document)
        count += 1
    writer.commit()
    writer.wait_merging_threads()
    return count


class Corpus:
    def __init__(self, folder: Path) -> None:
        index = tantivy.Index.open(str(folder))
        index.config_reader("manual")
        self._schema, self._searcher = index.schema, index.searcher()

    @property
    def size(self) -> int:
        return self._searcher.num_docs

    def frequency(self, field: str, term: str) -> int:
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
        hits = self._searcher.search(wanted, limit, count=False).hits
        return {self._searcher.doc(address)[_KEY][0].decode(): score for score, address in hits}
