"""Finds generated files whose source has changed, with the command to regenerate them if it is known."""

import re
import shlex
from collections.abc import Iterator
from posixpath import basename, dirname

from librarian.features.review.changes.files import Text
from librarian.features.review.comparison import Comparison
from librarian.features.review.findings import Finding
from librarian.features.review.public import PublicApi
from librarian.model.entity import Role
from librarian.shipped import sql
from librarian.sources import manifests
from librarian.text import some

# A lock file, the manifest that it follows, and the command that brings it up to date.
_LOCKS = {
    "uv.lock": ("pyproject.toml", "uv lock"),
    "poetry.lock": ("pyproject.toml", "poetry lock"),
    "pdm.lock": ("pyproject.toml", "pdm lock"),
    "package-lock.json": ("package.json", "npm install"),
    "pnpm-lock.yaml": ("package.json", "pnpm install"),
    "yarn.lock": ("package.json", "yarn install"),
    "bun.lock": ("package.json", "bun install"),
    "go.sum": ("go.mod", "go mod tidy"),
    "Cargo.lock": ("Cargo.toml", "cargo update --workspace"),
    "Gemfile.lock": ("Gemfile", "bundle install"),
    "composer.lock": ("composer.json", "composer update"),
}
_GENERATES = re.compile(r"(?i)(?:^|[^a-z])(?:gen|generate|codegen|protos?|openapi)(?:$|[^a-z])")
_IN_HEADER = re.compile(r"""(?i)generated (?:by|with|using) ["`']([^"`'\n]{3,200})["`']""")
_SCHEMAS = (".proto", ".graphql", ".thrift", ".fbs")
_RUN = {"make": ("make",), "script": ("npm", "run"), "tox": ("tox", "-e")}


def out_of_date(comparison: Comparison, api: PublicApi) -> Iterator[Finding]:
    rows = comparison.reading.db.tuples(sql("queries/review/generated"))
    headers = {path: header for path, header in rows if path not in comparison.touched}
    yield from _lock_files(comparison)
    causes = dict(_by_header(comparison, headers)) | dict(_clients(comparison, api, headers))
    for path, cause in sorted(causes.items()):
        yield Finding(
            "note", "generated", path, None, f"Regenerate it: {cause}.", _command(comparison, path, headers[path])
        )


def _lock_files(comparison: Comparison) -> Iterator[Finding]:
    known = comparison.change.head
    for one in comparison.change.files:
        locks = [name for name, (manifest, _) in _LOCKS.items() if manifest == basename(one.path)]
        if not (locks and one.old and one.new) or not (differing := _needs(one.old) ^ _needs(one.new)):
            continue
        parts = one.path.split("/")[:-1]
        nearest_first = ("/".join([*parts[:depth], name]) for depth in range(len(parts), -1, -1) for name in locks)
        lock = next((path for path in nearest_first if path in known), None)
        if lock and lock not in comparison.touched:
            message = f"Regenerate it: {one.path} changes {some(sorted({name for name, _ in differing}))}."
            yield Finding("note", "generated", lock, None, message, _within(dirname(lock), _LOCKS[basename(lock)][1]))


def _needs(text: Text) -> set[tuple[str, str]]:
    return {
        (one.name, one.range) for one in manifests.read(text.path, text.text)[2].dependencies if one.scope != "build"
    }


def _by_header(comparison: Comparison, headers: dict[str, str]) -> Iterator[tuple[str, str]]:
    """The header names the source, or a type beside it; or the file is named after a schema."""
    sources = [one.path for one in comparison.change.files if one.old and comparison.role(one.latest) != Role.GENERATED]
    types = {
        (dirname(one.latest.file.path), word)
        for one in comparison.own_entities
        for word in (one.latest.key.partition(".")[0], *one.latest.definition.signature.split()[1:2])
    }
    for path, header in headers.items():
        named = {word.strip(".").removeprefix("./") for word in re.findall(r"[\w./-]+\.\w+", header)}
        stem = re.split(r"\.|_pb2|_grpc", basename(path))[0]
        for source in sources:
            is_named = any(f"/{source}".endswith(f"/{each}") for each in named)
            if is_named or (source.endswith(_SCHEMAS) and basename(source).rpartition(".")[0] == stem):
                yield path, f"{source} changes"
        quoted = _IN_HEADER.search(header)
        for word in re.findall(r"\b[A-Z]\w+", quoted[1] if quoted else ""):
            if (dirname(path), word) in types:
                yield path, f"{word} changes"


def _clients(comparison: Comparison, api: PublicApi, headers: dict[str, str]) -> Iterator[tuple[str, str]]:
    """A generated client mirrors a server's routes, and the fields of its models."""
    db, changes = comparison.reading.db, [one for one in comparison.own_entities if one.how != "body"]
    fields = [one.latest for one in changes if one.latest.definition.kind == "field"]
    classes = sorted({place.parent.id for place in fields if place.parent})
    for path, models in db.tuples(sql("queries/review/mirrors"), classes=classes) if classes else ():
        if path in headers:
            yield path, f"the fields of {some(models)} change"
    routes = [f"{method} {url}" for side in api.routes for method, url in side]
    handlers = [one.latest.id for one in changes if one.how in ("signature", "default", "renamed")]
    files = [file.path for side in api.routes for file in side.values()]
    if handlers or files:
        for path, urls in db.tuples(sql("queries/review/clients"), handlers=handlers, files=files):
            if path in headers:
                yield path, f"routes change ({some(routes or urls)})"


def _command(comparison: Comparison, path: str, header: str) -> str | None:
    """It is only shown. A task counts if its name says that it generates, and it shares a word with the file."""
    db = comparison.reading.db
    if path.endswith(".go") and db.value(sql("queries/review/go_generate"), folder=dirname(path) or "."):
        return shlex.join(["go", "generate", f"./{dirname(path)}"])
    if quoted := _IN_HEADER.search(header):
        return quoted[1]
    words = set(re.findall(r"[a-z]{3,}", f"{path} {header}".lower())) - {"gen", "generate", "generated", "src"}
    # A shell script comes first: it is often there to run the task after what the task needs.
    tasks: list[tuple[str, str, tuple[str, ...]]] = [
        (basename(each), "", ("bash", each)) for each in comparison.change.head if each.endswith(".sh")
    ]
    for file, tool, name in db.tuples("SELECT path, tool, name FROM jobs WHERE name IS NOT NULL ORDER BY path, line"):
        if tool in _RUN and f"/{path}".startswith(f"/{dirname(file)}".rstrip("/") + "/"):
            tasks.append((name, dirname(file), (*_RUN[tool], name)))
    generating = [task for task in tasks if _GENERATES.search(task[0])]
    fitting = [task for task in generating if words & set(re.findall(r"[a-z]+", task[0].lower()))]
    chosen = fitting or [task for task in generating if task[0] in ("gen", "generate", "codegen")]
    return _within(chosen[0][1], shlex.join(chosen[0][2])) if chosen else None


def _within(folder: str, command: str) -> str:
    return f"cd {shlex.quote(folder)} && {command}" if folder else command
