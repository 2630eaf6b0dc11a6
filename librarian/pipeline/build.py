"""Runs steps on one checkout, under its lock, and publishes the snapshot. Dagster and `refresh` both call this."""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import duckdb

from librarian.analysis.observation import Observation
from librarian.digest import digest
from librarian.errors import BadInput, LibrarianError
from librarian.languages.engine import collector_paused
from librarian.model.reply import Row, plain
from librarian.pipeline import graph
from librarian.pipeline.context import Context
from librarian.pipeline.step import Check, Step
from librarian.pipeline.workers import WORTH_A_POOL, Workers, cores
from librarian.progress import Passing
from librarian.shipped import code_version
from librarian.store import registry
from librarian.store.cache import Cache
from librarian.store.database import quoted
from librarian.store.files import exclusive_lock
from librarian.store.home import Repository
from librarian.store.snapshots import Manifest, StepRecord, current_manifest, publish
from librarian.store.working import WorkingDatabase

Say = Callable[[str], None]
_EXAMPLES = 5
_FEW_ROWS = 1_000  # A larger table is committed at once, so that later steps plan with its statistics.
_NOTABLE_SECONDS = 0.5  # Most steps are quicker, and listing them would bury what the build found.


@dataclass(frozen=True)
class Result:
    version: str
    rows: int
    columns: dict[str, str]
    failed_checks: dict[str, Row]  # Each with the `count` of bad rows, and `examples`.
    seconds: float | None = None  # None if the step was up to date.


class Build:
    """A context manager. It holds the lock from entry until it publishes or exits."""

    def __init__(
        self,
        repository: Repository,
        say: Say,
        by_dagster: bool = False,
        threads: int | None = None,
        observed: Observation | None = None,
    ) -> None:
        """`observed` stands in for the working tree. Without it, the tree is looked at once the lock is held."""
        self.repository, self._observed = repository, observed
        self.results: dict[str, Result] = {}
        self.work: Counter[str] = Counter()
        self._say, self._by_dagster, self._threads = say, by_dagster, threads
        self._held = ExitStack()
        self._uncommitted: dict[str, list[object]] = {}  # Lines of the log. With any, a transaction is open.

    def __enter__(self) -> "Build":
        repository = self.repository
        with ExitStack() as stack, self._storage_errors():
            waiting = f"Waiting for another build of {repository.name}"
            stack.enter_context(exclusive_lock(repository.lock_file, on_wait=lambda: self._say(waiting)))
            if repository.name not in registry.registered(repository.home):
                raise BadInput(f"{repository.name} was removed while this build waited")
            self._published = current_manifest(repository)  # Refuses a newer format before anything is touched.
            cache = Cache(repository.cache_file)
            stack.callback(cache.close)
            observed = self._observed or Observation(repository)
            observed.project  # noqa: B018 (a broken librarian.toml is refused before any step runs)
            # On a few files, a second thread only adds to the cost of each statement.
            self._threads = self._threads or (cores() if len(observed.tree.entries) >= WORTH_A_POOL else 1)
            workers = Workers(self._threads)
            stack.callback(workers.close)
            self.context = Context(observed, self._open_database(), cache, workers, self.work)
            stack.callback(lambda: self.context.db.close())
            if self.context.observed.report_files:
                from librarian.analysis.importing import import_configured  # Most builds need none of the readers.

                self.context.report_problems = import_configured(self.context.observed)
            self._held = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self._storage_errors(), self._held:
            self._commit()

    def run(self, name: str) -> Result:
        """Brings a step up to date, after all that it reads."""
        if name not in self.results:
            step = graph.steps()[name]
            for upstream in step.reads:
                self.run(upstream)
            with self._storage_errors():
                self.results[name] = self._logged(step) or self._execute(step)
        return self.results[name]

    def run_all(self) -> dict[str, str]:
        """Returns each step's version."""
        return {name: self.run(name).version for name in graph.steps()}

    def start_again(self) -> None:
        """Drops every table and cached result, and keeps the view of the sources."""
        with self._storage_errors():
            self._commit()
            self.context.db.close()
            self.context.db = self._open_database(afresh=True)
            self.context.cache.clear()
        self.results.clear()

    def publish(self) -> Manifest:
        """Brings every step up to date first, so that no map is published that disagrees with its facts."""
        self.run_all()
        for check in graph.checks():
            if check.blocking and (failure := self.results[check.step].failed_checks.get(check.name)):
                raise LibrarianError(
                    f"The check {check.name} failed, so the last snapshot of {self.repository.name} stays."
                    f" {check.description}\nBad rows: {failure['count']}, such as {json.dumps(failure['examples'][0])}"
                )
        with self._storage_errors():
            self._commit()
            manifest, db = self._manifest(), self.context.db
            if self._published is None or _content(self._published) != _content(manifest):
                for table in set(db.tables()) - {*graph.steps(), "build_log"}:
                    db.drop(table)
                db.connection.execute("CHECKPOINT")
                db.close()
                publish(self.repository, db.folder, manifest)
            self._held.close()
        return manifest

    def _open_database(self, afresh: bool = False) -> WorkingDatabase:
        db = WorkingDatabase(self.repository, afresh)
        db.tuples("SET threads = $count", count=self._threads)
        logged = db.tuples("SELECT step, fingerprint, version, row_count, columns, failed_checks FROM build_log")
        self._log = {
            step: (fingerprint, Result(version, rows, json.loads(columns), json.loads(failed)))
            for step, fingerprint, version, rows, columns, failed in logged
        }
        return db

    def _fingerprint(self, step: Step) -> str:
        """The Python code is not in it: other code gets another working database."""
        sources = [self.context.observed.digest(source) for source in step.sources]
        inputs = [self.results[name].version for name in step.reads]
        return digest(step.sql, [check.sql for check in _checks_of(step)], sources, inputs)

    def _logged(self, step: Step) -> Result | None:
        fingerprint, result = self._log.get(step.name, (None, None))
        return result if fingerprint == self._fingerprint(step) else None

    def _execute(self, step: Step) -> Result:
        db, started = self.context.db, time.perf_counter()
        self._say(Passing(f"{len(self.results) + 1} of {len(graph.steps())}: {step.name}"))
        if not step.has_table:  # Committed first, since what it writes outside the database is not rolled back.
            self._commit()
            db.tuples("DELETE FROM build_log WHERE step = $step", step=step.name)
        with self._in_transaction(), collector_paused():
            if step.function:
                items = step.function(self.context)
            else:
                (db.replace_with_view if step.is_view else db.replace_with_query)(step.name, step.sql)
            fingerprint = self._fingerprint(step)  # Again, as a file may have changed between scan and read.
            if step.is_view:
                items = db.value(f"SELECT count(*) FROM {quoted(step.name)}")
            is_stored = step.has_table and not step.is_view
            version, rows = db.version(step.name) if is_stored else (fingerprint, items or 0)
            columns = db.columns(step.name) if step.has_table else {}
            if is_stored:
                version = digest(columns, version)
            failed = {check.name: bad for check in _checks_of(step) if (bad := self._bad_rows(check))}
        seconds, now = time.perf_counter() - started, datetime.now(UTC).replace(tzinfo=None)
        self._uncommitted[step.name] = [
            fingerprint,
            version,
            rows,
            seconds,
            now,
            json.dumps(columns),
            json.dumps(failed),
        ]
        if self._by_dagster or not step.has_table or rows >= _FEW_ROWS or seconds >= _NOTABLE_SECONDS:
            self._commit()
        self._say(f"{step.name:<24}{rows:>11,} rows {seconds:6.1f} s" if seconds >= _NOTABLE_SECONDS else Passing())
        return Result(version, rows, columns, failed, seconds)

    @contextmanager
    def _in_transaction(self) -> Iterator[None]:
        """Small steps share one, as committing and logging each would cost about as much as running it."""
        connection = self.context.db.connection
        if not self._uncommitted:
            connection.begin()
        try:
            yield
        except BaseException:
            for name in self._uncommitted:
                self.results.pop(name, None)
            self._uncommitted.clear()
            with suppress(duckdb.Error):  # After a fatal error there is nothing left to roll back.
                connection.rollback()
            raise

    def _commit(self) -> None:
        """The steps' tables and their lines of the log are written together, or not at all."""
        if not self._uncommitted:
            return
        connection, lines = self.context.db.connection, self._uncommitted
        with self._in_transaction():
            if again := [name for name in lines if name in self._log]:
                connection.execute("DELETE FROM build_log WHERE list_contains(?, step)", [again])
            places = ", ".join(["(?, ?, ?, ?, ?, ?, ?, ?)"] * len(lines))
            values = [value for name, line in lines.items() for value in (name, *line)]
            connection.execute(f"INSERT INTO build_log VALUES {places}", values)
            connection.commit()
        lines.clear()

    def _bad_rows(self, check: Check) -> Row | None:
        query = f"SELECT *, count(*) OVER () AS bad_rows FROM (\n{check.sql}\n) ORDER BY ALL LIMIT {_EXAMPLES}"
        rows = self.context.db.rows(query)
        counts = [row.pop("bad_rows") for row in rows]
        return {"count": counts[0], "examples": plain(rows)} if rows else None

    def _manifest(self) -> Manifest:
        observed, steps = self.context.observed, {}
        for name, step in graph.steps().items():
            result, sources = self.results[name], sorted(graph.sources_of(name))
            described = (step.stage, step.domain, step.description, sources, list(step.gaps), step.is_map, step.order)
            steps[name] = StepRecord(*described, result.version, result.rows, result.columns)
        head, hashes = observed.refs.head, observed.tree.content_hashes()
        return Manifest(code_version(), observed.at, self._by_dagster, head, observed.digests(), hashes, steps)

    @contextmanager
    def _storage_errors(self) -> Iterator[None]:
        """Whatever may be damaged is thrown away, so that the next build recovers by itself."""
        try:
            yield
        except (duckdb.OperationalError, duckdb.FatalException, duckdb.InternalError, sqlite3.Error, OSError) as error:
            if hasattr(self, "context"):
                if isinstance(error, duckdb.Error):
                    self.context.db.discard()
                elif type(error) is sqlite3.DatabaseError:
                    self.context.cache.discard()
            cause = str(error).partition("\n")[0]
            name = self.repository.name
            raise LibrarianError(f"The build of {name} stopped, and its last snapshot stays: {cause}") from error


def _checks_of(step: Step) -> list[Check]:
    return [check for check in graph.checks() if check.step == step.name]


def _content(manifest: Manifest) -> tuple[object, ...]:
    return manifest.code, manifest.sources, manifest.steps
