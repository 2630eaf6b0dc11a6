"""The resource that gives a run its build, which holds the repository's lock from the first step until it publishes."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import dagster as dg
from pydantic import Field, PrivateAttr

from librarian.engine.build import Build
from librarian.engine.builder import Builder
from librarian.progress import Passing, say
from librarian.repositories import checkouts
from librarian.store.files import exclusive_lock
from librarian.store.home import Home, Repository
from librarian_resources.repositories import Repositories

COMPLETE_TAG = "librarian/complete"
FETCH_TAG = "librarian/fetch"
REBUILD_TAG = "librarian/rebuild"

_builders: dict[str, Builder] = {}


@contextmanager
def using_builder(builder: Builder) -> Iterator[None]:
    """Makes this process's runs for the builder's repository report the builder's results, instead of building."""
    _builders[builder.repository.name] = builder
    try:
        yield
    finally:
        del _builders[builder.repository.name]


@dataclass
class _Run:
    stack: ExitStack = field(default_factory=ExitStack)
    build: Build | None = None
    refreshed: dict[str, str] | None = None


def lease_file(home: Home, run_id: str) -> Path:
    """A file that the run's process keeps locked, so that sensors can tell a killed run from a slow one."""
    return home.path / "locks" / "runs" / run_id


class Store(dg.ConfigurableResource["Store"]):
    repositories: Repositories
    progress: bool = Field(False, description="Print progress on standard error.")
    _run: _Run = PrivateAttr(default_factory=_Run)

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator["Store"]:
        self._run = _Run()
        with ExitStack() as stack:
            if context.run:
                lease = lease_file(self.repositories.open_home(), context.run.run_id)
                stack.callback(lease.unlink, missing_ok=True)
                stack.enter_context(exclusive_lock(lease))
                # Only Librarian's own event logs have a query cache.
                if context.instance and (cache := getattr(context.instance.event_log_storage, "cached_for_run", None)):
                    stack.enter_context(cache())
            stack.enter_context(self._run.stack)
            yield self

    def build(self, context: dg.AssetExecutionContext) -> Build | Builder:
        if builder := _builders.get(context.partition_key):
            return builder
        run = self._run
        if run.build is None:
            repository = checkouts.verified(self.repositories.named(context.partition_key), self.say)
            if FETCH_TAG in context.run.tags:
                checkouts.fetch(repository)
            with ExitStack() as stack:
                build = stack.enter_context(Build(repository, self.say, by_dagster=True))
                if REBUILD_TAG in context.run.tags:
                    run.refreshed = build.run_all()
                    build.start_again()
                run.build = build
                run.stack.push(stack.pop_all())
        return run.build

    def unlocked_repository(self, context: dg.AssetExecutionContext) -> Repository:
        """Closes the run's build and returns its repository, so that a slow step does not hold the build's lock."""
        self._run.stack.close()
        return self.repositories.named(context.partition_key)

    def rebuild_differences(self) -> list[str] | None:
        """The steps whose rebuilt output differs from their incremental output. None if this run did not rebuild."""
        run = self._run
        if run.build is None or run.refreshed is None:
            return None
        return [name for name, result in run.build.results.items() if result.version != run.refreshed[name]]

    def say(self, message: str) -> None:
        if self.progress:
            say(message)
        elif not isinstance(message, Passing):
            dg.get_dagster_logger().info(message)
