"""A file's row of `contents`. Worker processes import this, so it loads no database."""

from typing import Any

from librarian.digest import digest_bytes
from librarian.sources.secrets import mask
from librarian.text import decode


def row_of_contents(path: str, data: bytes | None, skipped: str | None) -> tuple[Any, ...]:
    if data is None:
        return path, None, None, None, skipped, []
    masked = mask(decode(data), path)
    text, secrets = masked.text.encode(), [{"line": line, "kind": kind} for line, kind in masked.found]
    return path, masked.text, digest_bytes(text), len(text), None, secrets
