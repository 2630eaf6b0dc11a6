"""Commands that review a change."""

import json
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from librarian.cli import review_text
from librarian.cli.inputs import reader
from librarian.cli.options import Json, Repo, Within
from librarian.cli.output import emit, warn, write
from librarian.errors import BadInput
from librarian.progress import say

if TYPE_CHECKING:
    from librarian.features.review.comparison import Comparison

_FINDINGS, _ALL_FINDINGS = 20, 5_000  # The second is as many as GitHub's code scanning shows.

Diff = Annotated[
    bool, typer.Option("--diff", help="Take the change since the merge base with REV (by default HEAD), or A..B.")
]
Staged = Annotated[bool, typer.Option("--staged", help="As --diff, but take what is staged, not the working tree.")]


def comparing(
    repo: str | None, words: list[str], staged: bool, within: str | None
) -> AbstractContextManager["Comparison"]:
    """`words` are the command's arguments, which after --diff are at most a revision."""
    from librarian.features.review.changes.revisions import Wanted
    from librarian.features.review.opening import open_comparison
    from librarian.store.home import Home

    if len(words) > 1 or within:
        raise BadInput("--diff takes one revision, such as main or A..B, and neither targets nor --path")
    return open_comparison(Home.from_environment(), repo, Wanted(words[0] if words else None, staged), say)


def check(
    targets: Annotated[
        list[str] | None, typer.Argument(metavar="[TARGET...|REV]", help="What you mean to change. With none, --diff.")
    ] = None,
    diff: Diff = False,
    staged: Staged = False,
    fail_on: Annotated[Literal["review", "block"], typer.Option(help="The mildest verdict that exits 1.")] = "block",
    form: Annotated[Literal["text", "markdown", "sarif"], typer.Option("--format", help="How to print it.")] = "text",
    path: Within = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help=f"Findings and tests: {_FINDINGS}.")] = None,
    repo: Repo = None,
    as_json: Json = False,
) -> int:
    """Say whether a change can proceed, needs review or is blocked, and why."""
    from librarian.cli import review_formats
    from librarian.features.review import gate

    if as_json and form != "text":
        raise BadInput(f"--json and --format {form} are two formats. Give one of them")
    limit = limit or (_ALL_FINDINGS if form == "sarif" else _FINDINGS)
    if targets and not (diff or staged):
        with reader(repo, register=True) as kept, kept.reading(fresh=True) as opened:
            reply = gate.check_targets(opened, targets, path, limit)
    else:
        with comparing(repo, targets or [], staged, path) as comparison:
            reply = gate.check_change(comparison, limit)
    if as_json:
        emit(reply, as_json, review_text.verdict)
    elif form == "sarif":
        print(json.dumps(review_formats.sarif(reply.to_json()), indent=2))
    elif form == "markdown":
        for line in review_formats.markdown(reply.to_json()):
            write(line)
    else:
        emit(reply, as_json, review_text.verdict, empty=None, noun="findings")
    if form == "sarif":
        warn(reply)
    return int(reply.extra["verdict"] in ("block", fail_on))
