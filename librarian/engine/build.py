"""Runs steps on one checkout, under its lock, and publishes the snapshot. Dagster and `refresh` both call this."""

import json
import sqlite3
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime

import duckdb

from librarian.digest import digest
from librarian.engine import graph
from librarian.engine.context import Context
from librarian.engine.execution import Result, execute, first_rows
from librarian.engine.observation import Observation
from librarian.engine.purging import is_purged, purge
from librarian.engine.schedule import Schedule
from librarian.engine.step import Ahead, Step
from librarian.engine.workers import WORTH_A_POOL, Job, Workers, cores
from librarian.errors import BadInput, Damaged, LibrarianError, NotIndexed
from librarian.languages.engine import collector_paused
from librarian.progress import Passing, Say
from librarian.shipped import code_version, sql
from librarian.store import registry
from librarian.store.cache import Cache
from librarian.store.database import damage_named
from librarian.store.files import exclusive_lock
from librarian.store.home import Repository
from librarian.store.marks import is_intact
from librarian.store.snapshots import Manifest, Snapshot, StepRecord, open_snapshot, publish
from librarian.store.working import WorkingDatabase

_STORAGE_ERRORS = (
    duckdb.OperationalError,
    duckdb.FatalException,
    duckdb.InternalError,
    Damaged,
    sqlite3.Error,
    OSError,
)
_NOTABLE_SECONDS = 1.0  # Most steps are quicker, and listing them would bury what the build found.
_MOST_SQL_THREADS = 4  # Few more steps are ever ready at once, and they share one limit on memory.


class Build:
    """A context manager. It holds the lock from entry until it publishes or exits.

    Python steps run on the caller's thread. SQL steps run beside them, on threads of their own.
    """

    def __init__(
        self,
        repository: Repository,
        say: Say,
        by_dagster: bool = False,
        threads: int | None = None,
        observed: Observation | None = None,
        on_result: Callable[[str, Result], None] | None = None,
    ) -> None:
        """`observed` stands in for the working tree. Without it, the tree is looked at once the lock is held."""
        self.repository, self._observed = repository, observed
        self.work: Counter[str] = Counter()
        self._say, self._by_dagster, self._threads = say, by_dagster, threads or cores()
        self._on_result = on_result
        self._held = ExitStack()
        self._helpers: list[tuple[threading.Thread, WorkingDatabase]] = []
        self._started: dict[Ahead, list[Job]] = {}
        self._new_lines: dict[str, tuple[object, ...]] = {}  # Of the log, which is written when the database closes.

    def __enter__(self) -> "Build":
        repository = self.repository
        with ExitStack() as stack, self._storage_errors():
            waiting = f"Waiting for another build of {repository.name}"
            stack.enter_context(exclusive_lock(repository.lock_file, on_wait=lambda: self._say(waiting)))
            if repository.name not in registry.registered(repository.home):
                raise BadInput(f"{repository.name} was removed while this build waited")
            self._published: Snapshot | None = None
            # This refuses a newer format before anything is touched. Under the lock, nothing removes the snapshot.
            with suppress(NotIndexed), open_snapshot(repository) as snapshot:
                self._published = snapshot
            seed = self._published.folder if self._published else None
            cache = Cache(repository.cache_file, repository.home.is_shared)
            stack.callback(cache.close)
            observed = self._observed or Observation(repository)
            observed.project  # noqa: B018 (a broken librarian.toml is refused before any step runs)
            # On a few files, DuckDB's own threads only add to the cost of each statement.
            self._each = self._threads if len(observed.tree.entries) >= WORTH_A_POOL else 1
            workers = Workers(self._each)
            stack.callback(workers.close)
            self.context = Context(observed, WorkingDatabase(repository, self._each, seed), cache, workers, self.work)
            stack.callback(self._close_database)
            self._read_log()
            for prepare in filter(None, (step.prepare for step in graph.steps().values())):
                prepare(self.context)
            self._held = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self._storage_errors():
            self._held.close()

    @property
    def results(self) -> dict[str, Result]:
        return self._schedule.results

    def want(self, names: Iterable[str]) -> None:
        """These steps may run as soon as they can, before they are asked for."""
        self._schedule.want(names)

    def run(self, name: str) -> Result:
        """Brings a step up to date, after all that it reads."""
        return self._run([name])[0]

    def run_all(self) -> dict[str, str]:
        """Returns each step's version."""
        return {name: result.version for name, result in zip(graph.steps(), self._run(graph.steps()), strict=True)}

    def start_again(self) -> None:
        """Drops every table and cached result, and keeps the view of the sources."""
        with self._storage_errors():
            self._stop_helpers()
            self.context.db.discard()
            self.context.db = WorkingDatabase(self.repository, self._each)
            self.context.forget()
            self._read_log()

    def publish(self) -> Manifest:
        """Brings every step up to date first, so that no map is published that disagrees with its facts."""
        self.run_all()
        for check in graph.checks():
            if check.blocking and (failure := self.results[check.step].failed_checks.get(check.name)):
                raise LibrarianError(
                    f"The check {check.name} failed, so {self.repository.name} keeps its previous snapshot."
                    f" {check.description}\nBad rows: {failure['count']}, such as {json.dumps(failure['examples'][0])}"
                )
        with self._storage_errors():
            self._stop_helpers()
            self.context.workers.close(wait=False)
            manifest, db = self._manifest(), self.context.db
            last = self._published
            is_same = last and not self._new_lines and _content(last.manifest) == _content(manifest)
            if last and is_same and is_intact(last.folder):
                db.discard()
            else:
                for table in set(db.tables()) - {*graph.steps(), "build_log"}:
                    db.drop(table)
                self._close_database()
                publish(self.repository, db.folder, manifest)
            if not is_purged(self.repository):
                purge(self.repository, self._say)
            self._held.close()
        return manifest

    def _run(self, wanted: Iterable[str]) -> list[Result]:
        names, schedule = list(wanted), self._schedule
        schedule.want(names)
        with self._storage_errors():
            if self._threads > 1 and not self._helpers and not self.results.keys() >= set(names):
                self._start_helpers()
            while ready := schedule.ready(lambda step: bool(step.function or not self._helpers), until=names):
                schedule.perform(self._next(ready), self._bring_up_to_date)
            return list(map(schedule.result, names))

    def _next(self, ready: list[Step]) -> Step:
        """Sets the workers going for all of them. A step that would only wait for those comes last."""
        for step in ready:
            if step.ahead and step.ahead not in self._started and not self._logged(step):
                self._started[step.ahead] = step.ahead(self.context)
        waits = {ahead for ahead, jobs in self._started.items() if not all(job.done() for job in jobs)}
        return min(ready, key=lambda step: step.ahead in waits)

    def _start_helpers(self) -> None:
        def help_out(context: Context, schedule: Schedule[Result]) -> None:
            while ready := schedule.ready(lambda step: not step.function):
                schedule.perform(ready[0], lambda step: self._bring_up_to_date(step, context))

        for _ in range(min(self._threads, _MOST_SQL_THREADS)):
            context = replace(self.context, db=self.context.db.beside(), work=Counter())
            thread = threading.Thread(target=help_out, args=(context, self._schedule), daemon=True)
            self._helpers.append((thread, context.db))
            thread.start()

    def _stop_helpers(self) -> None:
        self._schedule.close()
        while self._helpers:
            thread, db = self._helpers.pop()
            thread.join()
            db.close()

    def _bring_up_to_date(self, step: Step, context: Context | None = None) -> Result:
        context = context or self.context
        result = self._logged(step) or self._execute(step, context)
        if self._by_dagster and step.is_map and result.rows:
            result = replace(result, preview=first_rows(context.db, step.name, step.order))
        if self._on_result:
            self._on_result(step.name, result)
        return result

    def _execute(self, step: Step, context: Context) -> Result:
        self._say(Passing(f"{len(self.results) + 1} of {len(graph.steps())}: {step.name}"))
        before = context.work.copy()
        self._new_lines[step.name] = ()  # Wherever this stops, the old line must not vouch for what it has written.
        with collector_paused() if step.function else ExitStack():
            result = execute(step, context)
        fingerprint = self._fingerprint(step)  # Only now, as a file may have changed between scan and read.
        result = replace(result, version=result.version or fingerprint, work=context.work - before)
        seconds, now = result.seconds or 0.0, datetime.now(UTC).replace(tzinfo=None).isoformat()
        line = (fingerprint, result.version, result.rows, seconds, now, result.columns, result.failed_checks)
        self._new_lines[step.name] = line
        is_notable = seconds >= _NOTABLE_SECONDS
        self._say(f"{step.name:<24}{result.rows:>11,} rows {seconds:6.1f} s" if is_notable else Passing())
        return result

    def _read_log(self) -> None:
        query = "SELECT step, fingerprint, seconds, version, row_count, columns, failed_checks FROM build_log"
        logged = self.context.db.tuples(query)
        self._log = {
            step: (fingerprint, Result(version, rows, json.loads(columns), json.loads(failed)))
            for step, fingerprint, _, version, rows, columns, failed in logged
        }
        self._schedule = Schedule[Result](graph.steps(), {line[0]: line[2] for line in logged})
        self._started.clear()
        self._new_lines.clear()

    def _close_database(self) -> None:
        """The steps' tables and their lines of the log reach the disk together, or not at all."""
        self._stop_helpers()
        db = self.context.db
        if db.is_open:
            lines = [(name, *line) for name, line in self._new_lines.items() if line]
            db.tuples("DELETE FROM build_log WHERE list_contains($steps, step)", steps=["", *self._new_lines])
            db.tuples(sql("queries/engine/log_steps"), lines=json.dumps(lines))
            db.save()

    def _fingerprint(self, step: Step) -> str:
        """The Python code is not in it: other code gets another working database."""
        sources = [self.context.observed.digest(source) for source in step.sources]
        inputs = [self.results[name].version for name in step.reads]
        return digest(step.sql, [check.sql for check in graph.checks_of(step.name)], sources, inputs)

    def _logged(self, step: Step) -> Result | None:
        fingerprint, result = self._log.get(step.name, (None, None))
        return result if fingerprint == self._fingerprint(step) else None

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
            with damage_named():
                yield
        except _STORAGE_ERRORS as error:
            if hasattr(self, "_schedule"):
                self._stop_helpers()
                if isinstance(error, duckdb.Error | Damaged):
                    self.context.db.disown()
            cause = str(error).partition("\n")[0]
            name = self.repository.name
            raise LibrarianError(f"The build of {name} failed, so its previous snapshot is kept: {cause}") from error


def _content(manifest: Manifest) -> tuple[object, ...]:
    return manifest.code, manifest.sources, manifest.steps
