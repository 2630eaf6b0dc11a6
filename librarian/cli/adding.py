"""Commands that add to the ledger what a repository does not hold: reports and notes."""

from pathlib import Path
from typing import Annotated

import typer

from librarian.cli.options import Json, Repo, Target, Within, reading, text_or_stdin
from librarian.cli.output import emit, place, table, write
from librarian.errors import NotIndexed
from librarian.model.reply import Row
from librarian.progress import say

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
    refresh(repository, only_waits)
    with open_reading(home, repository.name, say) as opened:
        emit(imported_reply(opened, outcomes), as_json, _imported)


def note(
    target: Target,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="What to remember, or - for standard input.")],
    cite: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH:LINES", help="Code that it rests on, if not the target. Repeatable."),
    ] = None,
    path: Within = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Store a claim about the code. It is doubted as soon as the code that it cites changes."""
    from librarian.pipeline.refresh import refresh
    from librarian.queries.notes import add_note

    statement = text_or_stdin(text)
    with reading(repo) as opened:
        if opened.drift.files:  # The target's lines must be those on disk.
            refresh(opened.repository, only_waits)
    with reading(repo) as opened:
        emit(add_note(opened, target, statement, cite or [], path), as_json, _noted)


def only_waits(line: str) -> None:
    if line.startswith("Waiting"):
        say(line)


def _noted(reply: Row) -> None:
    for row in reply["results"]:
        cited = ", ".join(f"{place(each)}-{each['end_line']}" for each in row["evidence"])
        write(f"Noted on {row['subject']}, citing {cited}. Its id is {row['id']}.")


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
