"""Schedules steps on threads: each starts once its inputs are built, and the critical path goes first."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Generic, TypeVar

from librarian.engine.step import Step
from librarian.errors import is_interrupt

T = TypeVar("T")

_USUAL_SECONDS = 0.05  # Of a step that has never run.


class Schedule(Generic[T]):
    def __init__(self, steps: Mapping[str, Step], seconds: Mapping[str, float]) -> None:
        """`steps` has each after those that it reads. `seconds` is what they took last time."""
        self.results: dict[str, T] = {}
        self._steps = steps
        self._failures: dict[str, BaseException] = {}
        self._wanted: set[str] = set()
        self._waiting: list[Step] = []
        self._changed = threading.Condition()
        self._is_closed = False
        self._behind = dict.fromkeys(steps, 0.0)
        for name, step in reversed(list(steps.items())):
            self._behind[name] += seconds.get(name, _USUAL_SECONDS)
            for upstream in step.reads:
                self._behind[upstream] = max(self._behind[upstream], self._behind[name])

    def want(self, names: Iterable[str]) -> None:
        """These steps, and all that they read."""
        with self._changed:
            pending = list(names)
            while pending:
                if (name := pending.pop()) not in self._wanted:
                    self._wanted.add(name)
                    self._waiting.append(self._steps[name])
                    pending += self._steps[name].reads
            self._waiting.sort(key=lambda step: (-self._behind[step.name], step.name))
            self._changed.notify_all()

    @property
    def size(self) -> int:
        return len(self._wanted)

    def is_over(self, names: Iterable[str]) -> bool:
        """Whether each is done or has failed."""
        return self._is_closed or all(name in self.results or name in self._failures for name in names)

    def ended(self, after: int) -> list[tuple[str, T]]:
        with self._changed:
            return list(self.results.items())[after:]

    def ready(self, accept: Callable[[Step], bool], until: Sequence[str] | None = None, seen: int = 0) -> list[Step]:
        """Waits for steps that can start. Gives none once closed.

        With `until`, it also gives none once those are over, or once more than `seen` steps have ended.
        """
        with self._changed:
            while not self._is_closed and (until is None or not self.is_over(until)):
                if ready := [s for s in self._waiting if accept(s) and all(name in self.results for name in s.reads)]:
                    return ready
                if until is not None and len(self.results) > seen:
                    break
                self._changed.wait()
            return []

    def perform(self, step: Step, action: Callable[[Step], T]) -> None:
        """Unless another thread has taken it. A failure is kept for whoever asks for this step, or one after it."""
        with self._changed:
            if step not in self._waiting:
                return
            self._waiting.remove(step)
        try:
            result = action(step)
        except BaseException as error:
            self._fail(step, error)
            if is_interrupt(error):
                raise KeyboardInterrupt from None
            if not isinstance(error, Exception):
                raise
        else:
            with self._changed:
                self.results[step.name] = result
                self._changed.notify_all()

    def result(self, name: str) -> T:
        if name in self._failures:
            raise self._failures[name]
        return self.results[name]

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()

    def _fail(self, step: Step, error: BaseException) -> None:
        with self._changed:
            self._failures[step.name] = error
            for name, later in self._steps.items():
                if not self._failures.keys().isdisjoint(later.reads):
                    self._failures.setdefault(name, error)
            self._changed.notify_all()
