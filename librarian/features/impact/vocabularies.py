"""The identifiers of every file in a commit."""

from collections.abc import Iterable, Iterator, Set
from itertools import chain, pairwise

from librarian.digest import digest, digest_bytes
from librarian.engine.context import Context
from librarian.features.impact.names import Vocabulary, vocabulary_of
from librarian.sources.blobs import blobs_at, read_objects

_FILE_BYTES = 1_000_000

Version = tuple[str, str]  # A path, and a blob's id.


def head_vocabularies(context: Context) -> dict[str, Vocabulary]:
    return {path: found for (path, _), found in _at_head(context).items() if found}


def past_vocabularies(context: Context, wanted: Iterable[tuple[str, Set[str]]]) -> Iterator[dict[str, Vocabulary]]:
    """For each commit, those of the given paths. They are not masked, so they must be neither stored nor shown."""
    known = {version: found for version, found in _at_head(context).items() if not (found and found.has_masks)}
    asked = set(known)

    def start(commit: str, paths: Set[str]) -> tuple[list[Version], list[Version], Iterator[Vocabulary | None]]:
        versions = [version for version in _blobs(context, commit).items() if version[0] in paths]
        new = [version for version in versions if version not in asked]
        asked.update(new)
        return versions, new, context.workers.map(vocabulary_of, [(*file, False) for file in _read(context, new)])

    # The workers read the next commit's files while the caller works on this one's.
    for started, _ in pairwise(chain((start(*each) for each in wanted), [None])):
        assert started
        versions, new, results = started
        known.update(zip(new, results, strict=True))
        yield {version[0]: found for version in versions if (found := known[version])}


def _at_head(context: Context) -> dict[Version, Vocabulary | None]:
    head = context.observed.refs.head
    blobs = _blobs(context, head) if head else {}

    def arguments(paths: list[str]) -> list[tuple[str, bytes, bool]]:
        files = _read(context, [(path, blobs[path]) for path in paths])
        # `contents` has looked for secrets in most of these already, and has noted those that have none.
        keys = [digest(path, digest_bytes(data)) for path, data in files]
        unchecked = context.cache.missing("secretless", keys)
        return [(*file, key in unchecked) for file, key in zip(files, keys, strict=True)]

    keys = {path: digest(path, blob) for path, blob in blobs.items()}
    return {(path, blobs[path]): found for path, found in context.cached("named", keys, vocabulary_of, arguments)}


def _blobs(context: Context, commit: str) -> dict[str, str]:
    return blobs_at(context.observed.repository.root, commit, _FILE_BYTES, bool(context.observed.refs.filtered_packs))


def _read(context: Context, versions: list[Version]) -> list[tuple[str, bytes]]:
    found = read_objects(context.observed.repository.root, [blob for _, blob in versions])
    return [(path, data or b"") for (path, _), data in zip(versions, found, strict=True)]
