"""`librarian eval`."""

from pathlib import Path
from typing import Annotated

import typer

from librarian.cli.command import Json, Limit, NoRefresh, Repo
from librarian.cli.opening import opened
from librarian.cli.output import emit
from librarian.errors import BadInput
from librarian.features.evaluation.text import write_answers, write_results, write_trend


def command(
    cases: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own cases instead: JSON lines with query and files.")
    ] = None,
    commits: Annotated[
        int | None,
        typer.Option(min=1, max=10_000, metavar="N", help="Test on this many recent commits. [default: 200]"),
    ] = None,
    questions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score ask instead: JSON lines with question, cites and says.")
    ] = None,
    trend: Annotated[bool, typer.Option("--trend", help="List earlier results, and measure nothing.")] = False,
    limit: Limit = 20,
    no_refresh: NoRefresh = False,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Measure answers on this repository's own history."""
    if bool(cases) + bool(commits) + bool(questions) + trend > 1:
        raise BadInput("Give only one of --cases, --commits, --questions and --trend")
    with opened(repo, no_refresh) as repository:
        if trend:
            emit(repository.evaluations(limit), as_json, write_trend)
        elif questions:
            emit(repository.evaluate_questions(questions), as_json, write_answers)
        else:
            emit(repository.evaluate(commits, cases), as_json, write_results)
