"""The registered repositories."""

from datetime import UTC, datetime

from librarian.model.confidence import deterministic
from librarian.model.reply import Reply, Row
from librarian.store import registry
from librarian.store.home import Home, Repository
from librarian.store.snapshots import current_manifest


def list_repositories(home: Home, limit: int, among: set[str] | None = None) -> Reply:
    repositories = [each for name, each in registry.registered(home).items() if among is None or name in among]
    return Reply(None, None, None, [_row(each) for each in repositories[:limit]], len(repositories), deterministic())


def _row(repository: Repository) -> Row:
    manifest = current_manifest(repository)
    return {
        "name": repository.name,
        "root": str(repository.root),
        "origin": repository.origin,
        "state": "missing" if not repository.root.is_dir() else "indexed" if manifest else "not indexed",
        "commit": manifest and manifest.commit,
        "files": len(manifest.files) if manifest else 0,
        "built_at": manifest and datetime.fromtimestamp(manifest.observed_at, UTC),
    }
