"""Steps that read the working tree."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from librarian.batches import batches
from librarian.digest import digest
from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.features.code.contents import row_of_contents
from librarian.features.code.resolution.files import RepositoryFiles
from librarian.languages import catalog
from librarian.languages.rust import conditional_modules
from librarian.model.entity import Role
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.shipped import engine_version, sql
from librarian.sources import libraries, roles
from librarian.store.cache import pack
from librarian.text import lines_of

_FILES_IN_MEMORY = 1_000


@step(Stage.OBSERVE, Domain.IDENTITY, sources=(Source.TREE,))
def contents(context: Context) -> None:
    """The text of each file, decoded and with secrets masked, or the reason that it was skipped."""
    tree = context.observed.tree
    keys = tree.content_hashes()

    def read(paths: list[str]) -> Iterator[tuple[Any, ...]]:
        for batch in batches(paths, _FILES_IN_MEMORY):
            calls = []
            for path in batch:
                data, entry = tree.read(path), tree.entries[path]
                keys[path] = entry.content_hash
                skipped = entry.skipped if data is None else roles.unreadable_reason(data)
                calls.append((path, None if skipped else data, skipped))
            context.work["read"] += len(batch)
            rows = list(context.workers.map(row_of_contents, calls))
            # The impact model reads HEAD's files from git, and need not look for secrets in these again.
            plain = (path for path, text, *_, secrets in rows if text is not None and not secrets)
            context.cache.put("secretless", ((path, digest(path, keys[path]), pack(True)) for path in plain))
            yield from rows

    context.db.replace_parts("contents", "path", keys, read)


@step(Stage.OBSERVE, Domain.IDENTITY, reads=("contents",), sources=(Source.TREE, Source.SETTINGS))
def files(context: Context) -> None:
    """Each file with its language and role, and why it is skipped if it is."""
    declared = roles.declared_roles(context.observed.project.roles)
    attributes = context.observed.tree.attributes(roles.ATTRIBUTES)
    query = "SELECT path, text_hash, bytes, skipped FROM contents ORDER BY path"
    stored = {row[0]: row[1:] for row in context.db.tuples(query)}
    copied = _copied(context, stored)
    implied = dict.fromkeys(_test_modules(context, stored), Role.TEST) | dict.fromkeys(copied, Role.VENDORED)
    marks = {path: (declared(path), min(attributes.get(path, ()), default=None), implied.get(path)) for path in stored}

    def describe(paths: list[str]) -> Iterator[tuple[Any, ...]]:
        for batch in batches(paths):
            for path, text in context.texts(batch).items():
                (text_hash, size, skipped), (role, attribute, by_others), text = stored[path], marks[path], text or ""
                language = catalog.detect(path, text)
                if attribute and not role:
                    role = roles.ATTRIBUTES[attribute]
                    if role != Role.DOCS:
                        skipped = skipped or f"marked {attribute} in .gitattributes"
                if by_others == Role.VENDORED:
                    role = role or by_others
                if not skipped and roles.is_minified(path, text):
                    role, skipped = role or Role.GENERATED, "minified"
                if skipped == roles.OWN_REPORT:
                    role = role or Role.DOCS  # So that it selects no tests.
                is_code = catalog.is_code(language)
                if not role:
                    role = roles.usual_role(path, text, is_code)
                    role = by_others if by_others and role == Role.SOURCE else role
                depth = catalog.depth(language)
                yield path, language, role, is_code, depth, size or 0, len(lines_of(text)), text_hash, skipped

    keys = {path: f"{text_hash} {skipped} {marks[path]}" for path, (text_hash, _, skipped) in stored.items()}
    context.db.replace_parts("files", "path", keys, describe)


def _test_modules(context: Context, stored: Mapping[str, tuple[Any, ...]]) -> set[str]:
    if not any(path.endswith(".rs") for path in stored):
        return set()
    query = "SELECT path, text FROM contents WHERE ends_with(path, '.rs') AND regexp_matches(text, $pattern)"
    declaring = dict(context.db.tuples(query, pattern=conditional_modules.MAY_DECLARE))
    files = RepositoryFiles(stored, lambda path: declaring.get(path) or context.texts([path])[path] or "")
    return conditional_modules.only_for_tests(files, declaring)


def _copied(context: Context, stored: Mapping[str, tuple[Any, ...]]) -> set[str]:
    """It rests on the paths and on a few texts, so most edits find it in the cache."""
    key = digest(engine_version(), "\0".join(stored))
    telling, copied = context.cache.get("copied", key) or (None, set())
    if telling is None or any(stored[path] != was for path, was in telling.items()):
        telling = {path: stored[path] for path in libraries.telling_files(stored)}
        query, paths = sql("queries/code/file_heads"), json.dumps(list(telling))
        heads = context.db.tuples(query, paths=paths, characters=libraries.HEAD_CHARACTERS)
        copied = libraries.copied(stored, dict(heads))
        context.cache.put("copied", [(context.observed.repository.name, key, pack((telling, copied)))])
    return copied
