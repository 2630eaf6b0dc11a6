"""Locates the files shipped with the code, and computes the code versions that invalidate built data."""

import functools
import importlib.util
import os
import re
from pathlib import Path

from librarian.digest import digest, digest_files

PACKAGE = Path(__file__).parent
# A wheel carries the top-level files inside the package. An editable install reads them in the checkout.
ROOT = PACKAGE / "_shipped" if (PACKAGE / "_shipped").is_dir() else PACKAGE.parent
SQL = ROOT / "sql"

_FRONTS = frozenset({"api", "cli", "mcp", "report", "_shipped", "__pycache__"})  # Nothing in these shapes an index.
_BUILDING_SQL = ("tables", "maps", "gaps", "checks")
_HEADER_LINE = re.compile(r"^-- (\w+): (.*(?:\n--  .*)*)", re.M)


@functools.cache
def sql(name: str) -> str:
    """The text of `sql/NAME.sql`."""
    return (SQL / f"{name}.sql").read_text(encoding="utf-8")


def header_of(query: str) -> dict[str, str]:
    """A header is lines such as `-- reads: files, entities`. An indented comment line continues the one above."""
    return {key: re.sub(r"\n-- +", " ", value) for key, value in _HEADER_LINE.findall(query)}


def columns_in_header(query: str) -> dict[str, str]:
    """What each column means, from lines such as `-- column lines: Without blank ones`."""
    return dict(re.findall(r"^-- column (\w+): (.+)", query, re.M))


def names_in(listed: str) -> tuple[str, ...]:
    return tuple(sorted(set(listed.replace(",", " ").split())))


def map_names() -> list[str]:
    return sorted(file.stem for file in (SQL / "maps").glob("*.sql"))


def files_under(*folders: Path) -> list[str]:
    """Without pathlib, which would be half of the cost. Every query comes here."""
    found = []
    for folder, below, names in (each for top in folders for each in os.walk(top)):
        below[:] = [name for name in below if name != "__pycache__"]
        found += [f"{folder}/{name}" for name in names if "." in name]
    return found


@functools.cache
def engine_version() -> str:
    """Covers all code below the fronts, the SQL that it runs, and the libraries whose output the tables hold."""
    entries = [entry for entry in os.scandir(PACKAGE) if entry.name not in _FRONTS]
    folders = [*(Path(entry) for entry in entries if entry.is_dir()), SQL / "schema", SQL / "queries"]
    modules = [entry.path for entry in entries if entry.name.endswith(".py")]
    return digest(digest_files([*files_under(*folders), *modules]), _library_versions())


@functools.cache
def code_version() -> str:
    """Covers all that decides a snapshot's content."""
    return digest(engine_version(), digest_files(files_under(*(SQL / folder for folder in _BUILDING_SQL))))


def _library_versions() -> list[str]:
    """Read from folder names, since importlib.metadata would cost every query more than its lookup does."""
    spec = importlib.util.find_spec("tree_sitter")
    if spec is None or spec.origin is None:
        return []
    installed = os.listdir(Path(spec.origin).parents[1])
    wanted = ("tree_sitter", "tantivy", "duckdb", "chardet", "packaging")
    return sorted(name for name in installed if name.endswith(".dist-info") and name.startswith(wanted))
