"""Commands that add to the ledger what a repository does not hold: reports and notes."""

from pathlib import Path
from typing import Annotated

import typer

from librarian.cli.options import Json, Repo
from librarian.cli.output import emit, say, table
from librarian.errors import NotIndexed
from librarian.model.reply import Row

_UNMATCHED_NAMED = 3


def ingest(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The format is told from the content.")],
    commit: Annotated[
        str | None, typer.Option(metavar="REV", help="The commit that they were made on, if not the working tree.")
    ] = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Add coverage, test results, findings, traces, profiles, issues or pull requests."""
    from librarian.analysis import checkouts, importing
    from librarian.analysis.observation import Observation
    from librarian.opening import open_reading
    from librarian.pipeline.refresh import refresh
    from librarian.queries.reports import imported_reply
    from librarian.store.home import Home

    home = Home.from_environment()
    try:
        repository = checkouts.find(home, repo)
    except NotIndexed:
        repository = checkouts.register(home, repo or ".", say=say)
    outcomes = importing.ingest(Observation(repository), files, commit)
    refresh(repository, lambda line: say(line) if line.startswith("Waiting") else None)
    with open_reading(home, repository.name, say) as opened:
        emit(imported_reply(opened, outcomes), as_json, _imported)


def _imported(reply: Row) -> None:
    def described(row: Row) -> Row:
        examples = f" ({', '.join(row['unmatched_paths'][:_UNMATCHED_NAMED])})" if row["unmatched"] else ""
        return {
            "report": row["name"],
            "format": row["format"],
            "records": row["records"],
            "state": "imported" if row["is_new"] else "already imported",
            "unmatched paths": f"{row['unmatched']:,}{examples}",
        }

    table([described(row) for row in reply["results"]])
