"""`repos`: lists the registered repositories, and ledgers that have no checkout."""

from datetime import UTC, datetime

from librarian.model.confidence import deterministic
from librarian.model.gap import Gap
from librarian.model.reply import Reply, Row
from librarian.repositories import moves
from librarian.repositories.ledger_folders import Family
from librarian.store import registry
from librarian.store.home import Home, Repository
from librarian.store.ledger import NOTE
from librarian.store.snapshots import current_manifest


def list_repositories(home: Home, limit: int, among: set[str] | None = None) -> Reply:
    repositories = [each for name, each in registry.registered(home).items() if among is None or name in among]
    rows = [_row(each) for each in repositories[:limit]]
    ledgers = [_ledger(*each) for each in moves.stray_ledgers(home)]
    return Reply(None, None, None, rows, len(repositories), deterministic(), extra={"ledgers": ledgers})


def stray_ledger_gaps(repository: Repository) -> list[Gap]:
    return [Gap("ledger", "medium", (), *advice) for advice in moves.stray_advice(repository)]


def left_notes_gaps(repository: Repository) -> list[Gap]:
    return [Gap("ledger", "medium", (), *advice) for advice in moves.left_notes_advice(repository)]


def _ledger(family: Family, counts: dict[str, int] | None) -> Row:
    return {
        "id": family.id,
        "place": family.identity.place or None,
        "notes": counts and counts.get(NOTE, 0),
        "entries": counts and sum(counts.values()),
    }


def _row(repository: Repository) -> Row:
    manifest = current_manifest(repository, ())  # As far as any query has caught up.
    return {
        "name": repository.name,
        "root": str(repository.root),
        "origin": repository.origin,
        "state": "missing" if not repository.root.is_dir() else "indexed" if manifest else "not indexed",
        "commit": manifest and manifest.commit,
        "files": len(manifest.files) if manifest else 0,
        "built_at": manifest and datetime.fromtimestamp(manifest.observed_at, UTC),
    }
