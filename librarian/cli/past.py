"""Commands that read history."""

from itertools import groupby
from typing import Annotated

import typer

from librarian.cli import review_text
from librarian.cli.inputs import reading
from librarian.cli.options import Json, Limit, Repo, Target, Within
from librarian.cli.output import emit, table, write, write_wrapped
from librarian.cli.reviewing import Diff, Staged, comparing
from librarian.errors import BadInput
from librarian.model.reply import Row


def history(target: Target, path: Within = None, limit: Limit = 20, repo: Repo = None, as_json: Json = False) -> None:
    """List the commits that changed a file, definition or line, back to the one that introduced it."""
    from librarian.features.history import history as tracing

    with reading(repo) as opened:
        emit(tracing.history(opened, target, path, limit), as_json, write_commits)


def owners(
    target: Annotated[str | None, typer.Argument(metavar="TARGET|REV", help="A file, folder or definition.")] = None,
    diff: Diff = False,
    staged: Staged = False,
    path: Within = None,
    limit: Limit = 100,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Show the declared owners of a file or folder and who knows it best, or a change's reviewers."""
    from librarian.features.history import owners as owning

    if diff or staged:
        from librarian.features.review.reviewers import owners_of_change

        with comparing(repo, [] if target is None else [target], staged, path) as comparison:
            emit(owners_of_change(comparison, limit), as_json, review_text.reviewers, empty=None)
        return
    if target is None:
        raise BadInput("Give a target, or --diff")
    with reading(repo) as opened:
        emit(owning.owners(opened, target, path), as_json, write_owners)


def write_commits(reply: Row) -> None:
    for subject, rows in groupby(reply["results"], key=lambda row: row["subject"]):
        write(subject, bold=True)
        for row in rows:
            write_wrapped(f"{row['date'][:10]}  {row['author']}: {row['message']}", f"{row['commit'][:10]}  ")
            notes = (
                row["change"] == "introduced" and "introduced it",
                row["moved_from"] and f"moved it from {row['moved_from']}",
                row["is_bulk"] and "a bulk change",
                row["pull_request"] and f"pull request #{row['pull_request']}",
                row["release"] and f"first released in {row['release']}",
            )
            quoted = (f"> {line}" for line in filter(None, [row["reason"], *row["changelog"]]))
            for line in filter(None, (", ".join(filter(None, notes)), *quoted)):
                write_wrapped(line, " " * 12)
        write()


def write_owners(reply: Row) -> None:
    for row in reply["results"]:
        write(row["subject"], bold=True)
        write(f"Declared: {', '.join(row['declared']) or 'nobody'}")
        write(f"Bus factor: {row['bus_factor'] or 'unknown'}")
        table(
            [
                {
                    "share": f"{expert['share']:4.0%}",
                    "expert": f"{expert['name']} <{expert['email']}>",
                    "changes": expert["changes"],
                    "last": expert["last_at"][:10] + ", no longer active" * expert["is_departed"],
                }
                for expert in row["experts"]
            ]
        )
        write()
