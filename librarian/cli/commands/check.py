"""`librarian check`."""

import json
from typing import Annotated, Any, Literal

import typer

from librarian.api.admin import Admin
from librarian.api.arguments import MOST
from librarian.cli.command import Diff, Json, Repo, Staged, revision, takes_arguments_of
from librarian.cli.opening import opened
from librarian.cli.output import emit, warn, write
from librarian.errors import BadInput
from librarian.features.review import formats
from librarian.features.review.text import write_verdict

_FINDINGS, _ALL_FINDINGS = 20, 5_000  # The second is as many as GitHub's code scanning shows.


@takes_arguments_of(Admin.check)
def command(
    targets: Annotated[
        list[str] | None, typer.Argument(metavar="[TARGET...|REV]", help="What you mean to change. With none, --diff.")
    ] = None,
    diff: Diff = False,
    staged: Staged = False,
    fail_on: Annotated[Literal["review", "block"], typer.Option(help="The mildest verdict that exits 1.")] = "block",
    form: Annotated[Literal["text", "markdown", "sarif"], typer.Option("--format", help="How to print it.")] = "text",
    limit: Annotated[
        int | None, typer.Option(min=1, max=MOST, metavar="N", help=f"Findings and tests: {_FINDINGS}.")
    ] = None,
    repo: Repo = None,
    as_json: Json = False,
    **arguments: Any,
) -> int:
    if as_json and form != "text":
        raise BadInput(f"--json and --format {form} are two formats. Give one of them")
    limit = limit or (_ALL_FINDINGS if form == "sarif" else _FINDINGS)
    rev = revision(targets, arguments.get("path")) if diff or staged or not targets else None
    with opened(repo, register=True) as repository:
        if targets and not (diff or staged):
            reply = repository.check(targets, limit=limit, **arguments)
        else:
            reply = repository.diff_check(rev, staged=staged, limit=limit)
    if form == "sarif":
        print(json.dumps(formats.sarif(reply.to_json()), indent=2))
        warn(reply)
    elif form == "markdown":
        write(*formats.markdown(reply.to_json()))
    else:
        emit(reply, as_json, write_verdict, empty=None, noun="findings")
    return int(reply.extra["verdict"] in ("block", fail_on))
