"""`librarian index` and `librarian up`, the commands that need Dagster. They load it only when they run."""

import time
from dataclasses import replace
from typing import Annotated

import typer

from librarian.api import admin
from librarian.api.replies import typed_reply
from librarian.cli.command import Json, Repo
from librarian.cli.output import emit
from librarian.engine.observation import Observation
from librarian.engine.refresh import refresh
from librarian.errors import BadInput, LibrarianError
from librarian.features.llm.text import write_estimate
from librarian.progress import say
from librarian.repositories import checkouts
from librarian.repositories.opening import open_reading
from librarian.repositories.status import summary
from librarian.repositories.text import write_built, write_repositories
from librarian.store.home import Home, Repository


def index(
    places: Annotated[list[str] | None, typer.Argument(metavar="[PATH|URL]...", help="By default, this one.")] = None,
    complete: Annotated[
        bool, typer.Option("--complete", help="Embed every text and, with an LLM, describe all.")
    ] = False,
    estimate: Annotated[bool, typer.Option("--estimate", help="Say what the LLM would cost. Spend nothing.")] = False,
    no_vectors: Annotated[bool, typer.Option("--no-vectors", help="Embed nothing, until the next index.")] = False,
    no_build: Annotated[bool, typer.Option("--no-build", help="Only register, for `up` or a fleet to build.")] = False,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Register repositories, and build their indexes through Dagster."""
    home = Home.from_environment()
    has_llm = home.settings.llm.enabled or estimate  # Broken settings are reported before anything is registered.
    if complete and no_vectors and not has_llm:
        raise BadInput("--complete embeds everything and --no-vectors nothing. Give one of them")
    wanted = [*(places or []), *([repo] if repo else [])] or ["."]
    if no_build and (complete or estimate):
        raise BadInput(f"--{'complete' if complete else 'estimate'} needs a build. Give it without --no-build")
    checkouts.prune_worktrees(home)
    # One bad place in a long list does not keep the rest out.
    repositories, failures = {}, []
    for place in wanted:
        try:
            repository = checkouts.register(home, place, not no_vectors, say)
            repositories[repository.name] = repository
        except LibrarianError as error:
            failures.append(error)
            if len(wanted) > 1:
                say(f"Not registered: {error}")
    if no_build and repositories:
        emit(admin.repos(len(repositories), among=set(repositories)), as_json, write_repositories)
        say("Registered. The sensors of `librarian up`, or of a fleet, build what is not indexed.")
    for name, repository in () if no_build else repositories.items():
        try:
            _estimate(repository, complete, as_json) if estimate else _build(repository, complete, as_json)
        except LibrarianError as error:
            failures.append(error)
            if len(wanted) > 1:
                say(f"{name} failed: {error}")
    if failures:
        raise failures[0]


def _build(repository: Repository, complete: bool, as_json: bool) -> None:
    say(f"Indexing {repository.name} ({repository.origin or repository.root})")
    started = time.monotonic()
    Observation(repository).project  # noqa: B018 (a broken librarian.toml is refused at once, with no run)
    from librarian_assets.launch import run_index

    work, gaps = run_index(repository, complete)
    with open_reading(repository.home, repository.name, say) as opened:
        reply = summary(opened, admin.cost(work, started))
        emit(typed_reply(replace(reply, gaps=(*gaps, *reply.gaps))), as_json, write_built)


def _estimate(repository: Repository, complete: bool, as_json: bool) -> None:
    from librarian.features.llm import reports

    refresh(repository, say)
    with open_reading(repository.home, repository.name, say) as opened:
        emit(typed_reply(reports.estimate(opened, complete)), as_json, write_estimate)


def up(
    host: Annotated[str, typer.Option(help="The UI has no login: think before you leave loopback.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 3000,
) -> None:
    """Run Dagster's UI, with the sensors and the nightly schedule."""
    from librarian_assets.deployment import serve

    serve(Home.from_environment(), host, port, say)
