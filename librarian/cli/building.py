"""Commands that build indexes and report on them."""

import time
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from librarian.cli.help import Subcommands
from librarian.cli.inputs import reader, reading
from librarian.cli.options import Json, Limit, Repo
from librarian.cli.output import emit, table, write
from librarian.errors import BadInput, LibrarianError, NotIndexed
from librarian.model.reply import Row
from librarian.model.staleness import duration
from librarian.progress import say
from librarian.text import counted

if TYPE_CHECKING:
    from librarian.store.home import Repository

repos = typer.Typer(
    cls=Subcommands, help="List the repositories and stray ledgers, or forget one.", invoke_without_command=True
)

StrayLedger = Annotated[str, typer.Argument(metavar="LEDGER", help="Its id, from `librarian repos`.")]

_WORK = ("read", "parsed", "commits", "embedded")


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
    from librarian.repositories import checkouts
    from librarian.repositories.listing import list_repositories
    from librarian.store.home import Home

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
        emit(list_repositories(home, len(repositories), among=set(repositories)), as_json, _repositories)
        say("Registered. The sensors of `librarian up`, or of a fleet, build what is not indexed.")
    for name, repository in () if no_build else repositories.items():
        try:
            _estimate(name, complete, as_json) if estimate else _build(repository, complete, as_json)
        except LibrarianError as error:
            failures.append(error)
            if len(wanted) > 1:
                say(f"{name} failed: {error}")
    if failures:
        raise failures[0]


def _build(repository: "Repository", complete: bool, as_json: bool) -> None:
    from librarian.engine.builder import Builder
    from librarian.engine.observation import Observation
    from librarian.repositories.status import summary

    say(f"Indexing {repository.name} ({repository.origin or repository.root})")
    started = time.monotonic()
    Observation(repository).project  # noqa: B018 (a broken librarian.toml is refused at once, with no run)
    with Builder(repository, say) as builder:
        from librarian_assets.launch import run_index  # The build is under way while Dagster loads.

        work, gaps = run_index(builder, complete)
    with reading(repository.name) as opened:
        reply = summary(opened, _cost(work, started))
        emit(replace(reply, gaps=(*gaps, *reply.gaps)), as_json, _built)


def _estimate(name: str, complete: bool, as_json: bool) -> None:
    from librarian.engine.refresh import refresh as catch_up
    from librarian.features.llm import reports
    from librarian.repositories import checkouts
    from librarian.store.home import Home

    catch_up(checkouts.find(Home.from_environment(), name), say)
    with reading(name) as opened:
        emit(reports.estimate(opened, complete), as_json, _estimated)


def _estimated(reply: Row) -> None:
    table(reply["results"])
    cost = f"about {counted(reply['tokens'], 'token')} in {counted(reply['calls'], 'call')}"
    write(f"{reply['repo']} needs {cost}. Today's limit leaves {reply['tokens_left_today']:,}.")


def refresh(repo: Repo = None, as_json: Json = False) -> None:
    """Catch up with edits and commits, or build a missing index."""
    from librarian.engine.refresh import refresh as catch_up
    from librarian.model.confidence import deterministic
    from librarian.model.reply import Reply
    from librarian.repositories import checkouts
    from librarian.store.home import Home

    started, home = time.monotonic(), Home.from_environment()
    checkouts.prune_worktrees(home)
    try:
        repository = checkouts.find(home, repo)
        checkouts.fetch(repository)
    except NotIndexed:
        repository = checkouts.register(home, repo or ".", say=say)
    done = catch_up(repository, say)
    rows = [{"step": step, "seconds": round(seconds, 3)} for step, seconds in done.seconds.items()]
    reply = Reply(repository.name, str(repository.root), done.manifest.commit, rows, len(rows), deterministic())
    cost = _cost(done.work, started)
    if as_json:
        emit(replace(reply, extra=cost), as_json, _built)
    else:
        write(f"{repository.name} is up to date. {_spent(cost)}")


def status(limit: Limit = 50, repo: Repo = None, as_json: Json = False) -> None:
    """Show what is fresh, what has changed, and what was skipped."""
    from librarian.repositories import status as reporting

    with reading(repo) as opened:
        reply = reporting.status(opened, limit)
        if not as_json:  # The page itself lists what changed, and how stale that leaves each step.
            reply = replace(reply, defeaters=tuple(d for d in reply.defeaters if d.subject in ("repository", "HEAD")))
        emit(reply, as_json, _status)


def up(
    host: Annotated[str, typer.Option(help="The UI has no login: think before you leave loopback.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 3000,
) -> None:
    """Run Dagster's UI, with the sensors and the nightly schedule."""
    from librarian.store.home import Home
    from librarian_assets.deployment import serve

    serve(Home.from_environment(), host, port, say)


@repos.callback()
def list_repos(context: typer.Context, limit: Limit = 1000, as_json: Json = False) -> None:
    if context.invoked_subcommand:
        return
    from librarian.repositories import checkouts
    from librarian.repositories.listing import list_repositories
    from librarian.store.home import Home

    home = Home.from_environment()
    checkouts.prune_worktrees(home)
    reply = list_repositories(home, limit)
    emit(reply, as_json, _repositories, None if reply.extra["ledgers"] else "Nothing found.")


@repos.command()
def remove(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    purge: Annotated[bool, typer.Option("--purge", help="Also delete its ledger, which cannot be rebuilt.")] = False,
) -> None:
    """Forget a repository, and delete its index. Its own files are never touched."""
    from librarian.repositories import checkouts
    from librarian.store.home import Home

    repository = checkouts.find_exactly(Home.from_environment(), name)
    checkouts.forget(repository, purge)
    write(f"Removed {repository.name}{', with its ledger' if purge else '. Its ledger is kept'}.")


@repos.command()
def attach(ledger: StrayLedger, repo: Repo = None) -> None:
    """Merge a ledger that has no checkout into this repository's."""
    from librarian.repositories import moves
    from librarian.store.ledger import NOTE

    with reader(repo, register=True) as opened:
        counts = moves.attach(ledger, opened.repository)
        opened.catch_up()
    entries = counted(sum(counts.values()), "entry", "entries")
    write(f"Attached to {opened.repository.name}: {counted(counts.get(NOTE, 0), 'note')} in {entries}.")


@repos.command()
def purge(ledger: StrayLedger) -> None:
    """Delete a ledger that has no checkout. It cannot be rebuilt."""
    from librarian.repositories import moves
    from librarian.store.home import Home

    moves.purge(Home.from_environment(), ledger)
    write(f"Deleted the ledger {ledger}.")


def _cost(work: dict[str, int], started: float) -> Row:
    return {"work": dict.fromkeys(_WORK, 0) | dict(work), "seconds": round(time.monotonic() - started, 2)}


def _spent(cost: Row) -> str:
    work = cost["work"]
    read = f"read {counted(work['read'], 'file')} and {counted(work['commits'], 'commit')}"
    return f"In {cost['seconds']:.1f} s: {read}, parsed {work['parsed']:,}, embedded {work['embedded']:,}."


def _found(reply: Row, found: Row) -> None:
    write(f"{reply['repo']} at {(reply['commit'] or 'no commit')[:10]}", bold=True)
    languages = f" ({', '.join(found['languages'][:4])})" if found["languages"] else ""
    write(
        f"{counted(found['files'], 'file')}, {counted(found['lines'], 'line')}{languages}; {found['skipped']:,} skipped"
    )
    entities = counted(found["entities"], "entity", "entities")
    write(f"{entities}, {counted(found['commits'], 'commit')}, {counted(found['vectors'], 'vector')}")


def _built(reply: Row) -> None:
    _found(reply, reply["results"][0])
    write(_spent(reply))
    if "described" in (work := reply["work"]):
        rejected = counted(work["rejected"], "statement")
        write(f"The model described {counted(work['described'], 'subject')}. Rejected for their citations: {rejected}.")


def _status(reply: Row) -> None:
    _found(reply, reply["found"])
    write(f"Built {reply['built_at'][:19].replace('T', ' ')} UTC from {reply['root']}")
    write()
    table([_domain(row, reply["results"]) for row in reply["domains"]])
    for title, key, column in (("Changed since", "changed", "change"), ("Skipped", "skipped", "reason")):
        if rows := reply[key]:
            total = reply[f"{key}_total"]
            write()
            write(f"{title}: {f'{len(rows)} of ' if total > len(rows) else ''}{counted(total, 'file')}", bold=True)
            table([{"path": row["path"], column: row[column]} for row in rows], indent="  ")
    write()
    for failed in reply["failed_checks"]:
        write(f"The check {failed['check']} found {counted(failed['bad_rows'], 'bad row')} in {failed['step']}.")
    cost = reply["catch_up"]
    reads = f"{counted(cost['files'], 'file')} and {counted(cost['commits'], 'commit')}"
    write(
        "Everything is fresh."
        if reply["fresh"]
        else f"Catching up reads {reads}, and reruns up to {counted(cost['steps'], 'step')}."
    )
    if cost["texts_to_embed"]:
        write(f"Waiting for `librarian index` or `librarian up` to embed: {counted(cost['texts_to_embed'], 'text')}.")


def _domain(row: Row, steps: list[Row]) -> Row:
    own = [step for step in steps if step["domain"] == row["domain"]]
    return {
        "domain": row["domain"],
        "state": row["state"],
        "freshness": f"{row['freshness']:.2f}",
        "age": "" if row["state"] == "fresh" else duration(timedelta(seconds=row["age_seconds"])),
        "limit": duration(timedelta(seconds=row["limit_seconds"])),
        "steps": len(own),
        "outdated": [step["step"] for step in own if step["state"] != "fresh"],
    }


def _repositories(reply: Row) -> None:
    table(
        [
            {"name": row["name"], "state": row["state"], "files": row["files"], "commit": (row["commit"] or "")[:10]}
            | {"place": row["origin"] or row["root"]}
            for row in reply["results"]
        ]
    )
    if reply["ledgers"]:
        write()
        write("Ledgers with no checkout", bold=True)
        table([{name: row[name] for name in ("id", "notes", "entries", "place")} for row in reply["ledgers"]])
        write("A checkout that has only moved finds its ledger: run `librarian refresh` in it.")
        write("To use one: librarian repos attach ID --repo PATH. To delete it: librarian repos purge ID")
