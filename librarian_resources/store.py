"""The resource that gives a run its build, and shows the sensors that the run is alive."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dagster as dg
from pydantic import Field, PrivateAttr

from librarian.engine.build import Build
from librarian.errors import BadInput, LibrarianError
from librarian.progress import Passing, say
from librarian.repositories import checkouts
from librarian.store.files import exclusive_lock
from librarian.store.home import Home, Repository
from librarian_resources.repositories import Repositories


def lease_file(home: Home, run_id: str) -> Path:
    """A file that the run's process keeps locked, so that sensors can tell a killed run from a slow one."""
    return home.path / "locks" / "runs" / run_id


class Store(dg.ConfigurableResource["Store"]):
    repositories: Repositories
    progress: bool = Field(False, description="Print progress on standard error.")
    _until_run_ends: ExitStack = PrivateAttr(default_factory=ExitStack)

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator["Store"]:
        with ExitStack() as self._until_run_ends:
            if context.run:
                lease = lease_file(self.repositories.open_home(), context.run.run_id)
                self._until_run_ends.callback(lease.unlink, missing_ok=True)
                self._until_run_ends.enter_context(exclusive_lock(lease))
            yield self

    def repository(self, context: dg.AssetExecutionContext) -> Repository:
        if not context.has_partition_key:  # The launchpad allows that.
            raise BadInput("This run has no repository. Launch it with one as its partition")
        return self.repositories.named(context.partition_key)

    @contextmanager
    def build(self, repository: Repository, fetch: bool) -> Iterator[Build]:
        """Holds the repository's lock until it publishes or fails, as a slow step may follow in the same run."""
        repository = checkouts.verified(repository, self.say)
        if fetch:
            checkouts.fetch(repository)
        # An interrupted run can leave its op suspended in this block, so the run's end closes the build too.
        with self._until_run_ends.enter_context(ExitStack()) as held:
            yield held.enter_context(Build(repository, self.say, by_dagster=True))

    @contextmanager
    def one_line_failures(self) -> Iterator[None]:
        """An error that names its cause fails the step with just that. Any other is a bug, and keeps its traceback."""
        try:
            yield
        except LibrarianError as error:
            # Dagster records the traceback after the step has raised, and only this setting keeps it out.
            if not hasattr(sys, "tracebacklimit"):
                sys.tracebacklimit = 0
                self._until_run_ends.callback(delattr, sys, "tracebacklimit")
            raise dg.Failure(" ".join(str(error).splitlines()), allow_retries=False) from None

    def say(self, message: str) -> None:
        if self.progress:
            say(message)
        elif not isinstance(message, Passing):
            dg.get_dagster_logger().info(message)
