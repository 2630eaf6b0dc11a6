"""Brings steps up to date in one draft. Python steps run on the caller's thread, and SQL steps on threads beside it."""

import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from librarian.digest import digest
from librarian.engine import graph
from librarian.engine.context import Context
from librarian.engine.execution import Result, execute, first_rows
from librarian.engine.outline import loaded
from librarian.engine.schedule import Schedule
from librarian.engine.step import Ahead, Step
from librarian.engine.workers import Job
from librarian.languages.engine import collector_paused
from librarian.progress import Passing, Say
from librarian.store.working import WorkingDatabase

_NOTABLE_SECONDS = 1.0  # Most steps are quicker, and listing them would bury what the build found.
_MOST_SQL_THREADS = 4  # Few more steps are ever ready at once, and they share one limit on memory.

Log = dict[str, dict[str, Any]]  # Each step's last run, as in `build_log`.


class Runner:
    def __init__(
        self, context: Context, log: Log, say: Say, threads: int, previews: bool, earlier: Mapping[str, Result]
    ) -> None:
        """`earlier` has what the same build did for its first snapshot, which counts as done now and not as reused."""
        self.context, self.log, self.has_worked = context, log, False
        self._say, self._threads, self._previews, self._earlier = say, threads, previews, earlier
        self._schedule = Schedule[Result](graph.steps(), {name: line["seconds"] for name, line in log.items()})
        self._helpers: list[tuple[threading.Thread, WorkingDatabase]] = []
        self._started: dict[Ahead, list[Job]] = {}
        self._aheads: dict[str, Ahead | None] = {}

    @property
    def results(self) -> dict[str, Result]:
        return self._schedule.results

    def each(self, wanted: Iterable[str]) -> Iterator[tuple[str, Result]]:
        """These steps and their inputs, as they end. A failure is raised once the others have."""
        names, schedule, seen = list(wanted), self._schedule, 0
        schedule.want(names)
        if self._threads > 1 and not self._helpers and not self.results.keys() >= set(names):
            self._start_helpers()
        while not schedule.is_over(names) or seen < len(self.results):
            if ready := schedule.ready(lambda step: not (step.sql and self._helpers), names, seen):
                schedule.perform(self._next(ready), self._bring_up_to_date)
            yield from (ended := schedule.ended(after=seen))
            seen += len(ended)
        for name in names:
            schedule.result(name)

    def current(self) -> dict[str, Result]:
        """Every step that agrees with the sources, also those that were not asked for."""
        found: dict[str, Result] = {}
        for name, step in graph.steps().items():
            if found.keys() >= set(step.reads) and (result := self.results.get(name) or self._logged(step, found)):
                found[name] = result
        return found

    def stop(self) -> None:
        self._schedule.close()
        while self._helpers:
            thread, db = self._helpers.pop()
            thread.join()
            db.close()

    def _next(self, ready: list[Step]) -> Step:
        """Sets the workers going for all of them. A step that would only wait for those comes last."""
        for step in ready:
            if step.name not in self._aheads:
                is_due = step.module and self.context.workers.count > 1 and not self._logged(step, self.results)
                ahead = self._aheads[step.name] = loaded(step).ahead if is_due else None
                if ahead and ahead not in self._started:
                    self._started[ahead] = ahead(self.context)
        waits = {ahead for ahead, jobs in self._started.items() if not all(job.done() for job in jobs)}
        return min(ready, key=lambda step: self._aheads[step.name] in waits)

    def _start_helpers(self) -> None:
        def help_out(context: Context) -> None:
            while ready := self._schedule.ready(lambda step: bool(step.sql)):
                self._schedule.perform(ready[0], lambda step: self._bring_up_to_date(step, context))

        for _ in range(min(self._threads, _MOST_SQL_THREADS)):
            context = replace(self.context, db=self.context.db.beside(), work=Counter())
            thread = threading.Thread(target=help_out, args=[context], daemon=True)
            self._helpers.append((thread, context.db))
            thread.start()

    def _bring_up_to_date(self, step: Step, context: Context | None = None) -> Result:
        context = context or self.context
        if not (result := self._logged(step, self.results)):
            result = self._execute(loaded(step), context)
        elif step.name in self._earlier:
            result = self._earlier[step.name]
        if self._previews and step.is_map and result.rows:
            result = replace(result, preview=first_rows(context.db, step.name, step.order))
        return result

    def _execute(self, step: Step, context: Context) -> Result:
        self._say(Passing(f"{len(self.results) + 1} of {self._schedule.size}: {step.name}"))
        before, self.has_worked = context.work.copy(), True
        # Wherever this stops, the old line must not vouch for what it has written.
        stored = self.log.pop(step.name, {}).get("version")
        with collector_paused() if step.function else ExitStack():
            result = execute(step, context, stored, {name: self.results[name].version for name in step.reads})
        # Only now, as a file may have changed between scan and read.
        fingerprint = self._fingerprint(step, self.results)
        result = replace(result, version=result.version or fingerprint, work=context.work - before)
        seconds = result.seconds or 0.0
        self.log[step.name] = {
            "fingerprint": fingerprint,
            "version": result.version,
            "row_count": result.rows,
            "seconds": seconds,
            "built_at": datetime.now(UTC).isoformat(),
            "columns": result.columns,
            "failed_checks": result.failed_checks,
        }
        is_notable = seconds >= _NOTABLE_SECONDS
        self._say(f"{step.name:<24}{result.rows:>11,} rows {seconds:6.1f} s" if is_notable else Passing())
        return result

    def _fingerprint(self, step: Step, results: Mapping[str, Result]) -> str:
        """The Python code is not in it: other code starts from nothing."""
        sources = [self.context.observed.digest(source) for source in step.sources]
        inputs = [results[name].version for name in step.reads]
        return digest(step.sql, [check.sql for check in graph.checks_of(step.name)], sources, inputs)

    def _logged(self, step: Step, results: Mapping[str, Result]) -> Result | None:
        if not (line := self.log.get(step.name)) or line["fingerprint"] != self._fingerprint(step, results):
            return None
        return Result(line["version"], line["row_count"], line["columns"], line["failed_checks"])
