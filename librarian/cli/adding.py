"""Commands that add to the ledger what a repository does not hold: reports and notes."""

from pathlib import Path
from typing import Annotated

import typer

from librarian.cli.inputs import reader, text_or_stdin
from librarian.cli.options import Json, Repo, Target, Within
from librarian.cli.output import emit, place, table, write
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
    from librarian.features.reports import ingest as reports_ingest

    with reader(repo, register=True) as opened:
        emit(reports_ingest.ingest(opened, files, commit), as_json, _imported)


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
    from librarian.features.notes import commands

    statement = text_or_stdin(text)
    with reader(repo) as opened:
        emit(commands.note(opened, target, statement, cite or [], path), as_json, write_noted)


def write_noted(reply: Row) -> None:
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
