"""What `--all` adds to a command: words that say which repository each thing is in."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from librarian.cli.output import emit
from librarian.errors import BadInput
from librarian.model.reply import Reply, Row
from librarian.text import some

if TYPE_CHECKING:
    from librarian.store.home import Home


def home_of_all(repo: str | None) -> "Home":
    from librarian.store.home import Home

    if repo is not None:
        raise BadInput("Give --all or --repo, not both")
    return Home.from_environment()


def emit_all(reply: Reply, as_json: bool, render: Callable[[Row], None]) -> None:
    emit(reply if as_json else _labelled(reply), as_json, render)


def _labelled(reply: Any) -> Any:
    return replace(
        reply,
        defeaters=[replace(each, subject=f"{each.repo}: {each.subject}") for each in reply.defeaters],
        gaps=[replace(each, missing=concerning(each.repos) + each.missing) for each in reply.gaps],
    )


def concerning(names: Sequence[str]) -> str:
    """What goes before a gap's words."""
    return f"{some(list(names))}: " if names else ""


def openable(row: Row) -> Row:
    """A row of `--all` with a path that leads to its file from the current folder."""
    if "root" not in row:
        return row
    file, here = Path(row["root"], row["path"]), Path(os.getcwd())
    return row | {"path": str(file.relative_to(here) if file.is_relative_to(here) else file)}
