"""The list of registered repositories. Dagster's partitions mirror it."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from librarian.digest import digest
from librarian.errors import LibrarianError
from librarian.store.files import exclusive_lock, write_atomically
from librarian.store.home import Home, Repository, refuse_newer

FORMAT = 1
_NAME_CHARACTERS = 60


def registered(home: Home) -> dict[str, Repository]:
    file = home.path / "repos.json"
    try:
        stored = json.loads(file.read_bytes())
        refuse_newer(file, stored["format"], FORMAT)
        return {row["name"]: Repository(home, **row | {"root": _root(home, row)}) for row in stored["repositories"]}
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError) as error:
        raise LibrarianError(f"{file} is damaged ({error}). Delete it and index again: ledgers are kept") from error


def checkouts_of(repository: Repository) -> list[Repository]:
    """It and its other worktrees."""
    return [each for each in registered(repository.home).values() if each.family == repository.family]


def _root(home: Home, row: dict[str, str]) -> Path:
    """Librarian's own working copies move with the home."""
    return home.clones / row["family"] if row.get("origin") else Path(row["root"])


@contextmanager
def editing(home: Home) -> Iterator[dict[str, Repository]]:
    home.create()
    with exclusive_lock(home.path / "repos.lock"):
        repositories = registered(home)
        yield repositories
        rows = [
            {key: value for key, value in vars(repository).items() if key != "home"} | {"root": str(repository.root)}
            for _, repository in sorted(repositories.items())
        ]
        write_atomically(home.path / "repos.json", json.dumps({"format": FORMAT, "repositories": rows}, indent=2))


def free_name(wanted: str, taken: dict[str, Repository]) -> str:
    """Safe as a folder name and as a partition key, also where the file system ignores case."""
    stem, lowered = _safe(wanted), {name.lower() for name in taken}
    candidates = [stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2))]
    return next(name for name in candidates if name.lower() not in lowered)


def family_of(name: str, identity: str) -> str:
    """The ledger folder for whatever repository is at a place. `repositories/moves.py` puts the right one there."""
    return f"{_safe(name)}-{digest(identity)[:12]}"


def name_in(url: str) -> str:
    return url.rstrip("/").replace(":", "/").rpartition("/")[2].removesuffix(".git")


def _safe(name: str) -> str:
    return re.sub(r"[^\w.-]+|\.{2,}", "-", name)[:_NAME_CHARACTERS].strip(".-") or "repo"
