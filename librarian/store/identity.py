"""Which repository a ledger belongs to. It is kept beside the ledger, and outlives the checkout."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from librarian.store.files import write_atomically

IDENTITY_FILE = "ledger-identity.json"


@dataclass(frozen=True)
class Identity:
    place: str = ""  # Where it was last seen: a folder or a URL.
    # File stats. The first changes with anything else here, and any one that is the same shows the same git directory.
    stats: list[str] = field(default_factory=list)
    remote: str = ""  # `origin`, or else the first remote. The same in every spelling.
    early_commit: str = ""
    last_commit: str = ""
    files: dict[str, str] = field(default_factory=dict)  # Some content hashes, for where there is no history.
    inode: int = 0  # Of its folder.

    @property
    def had_git(self) -> bool:
        """A plain folder has one stat, its own."""
        return len(self.stats) > 1


def read_identity(folder: Path) -> Identity | None:
    """Without one, the repository is recognised by its index and its ledger."""
    try:
        return Identity(**json.loads((folder / IDENTITY_FILE).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def write_identity(folder: Path, identity: Identity) -> None:
    if identity != read_identity(folder):
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / IDENTITY_FILE, json.dumps(asdict(identity)), durable=False)
