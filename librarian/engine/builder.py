"""Runs a whole build in a child process, and reports each finished step to a Dagster run.

`index` uses this so that the snapshot does not wait for Dagster, which takes seconds to load and record steps.
"""

import multiprocessing
import pickle
import threading
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any

from librarian.engine.spawning import safe_spawning
from librarian.errors import LibrarianError
from librarian.store.home import Repository
from librarian.store.snapshots import Manifest

if TYPE_CHECKING:
    from librarian.engine.execution import Result

_SAID, _ENDED = "", "."  # No step has these names.


class Builder:
    """A context manager. The build starts on entry, and is killed on exit if it has not ended."""

    def __init__(self, repository: Repository, say: Callable[[str], None]) -> None:
        self.repository, self._say = repository, say
        self._heard: dict[str, Any] = {}
        self._changed = threading.Condition()

    def __enter__(self) -> "Builder":
        processes = multiprocessing.get_context("spawn")
        inbox, outbox = processes.Pipe(duplex=False)
        self._process = processes.Process(target=_build, args=(self.repository, outbox))
        with outbox, safe_spawning():
            self._process.start()
        self._listener = threading.Thread(target=self._listen, args=[inbox], daemon=True)
        self._listener.start()
        return self

    def __exit__(self, *_: object) -> None:
        if _ENDED not in self._heard:
            self._process.kill()
        self._process.join()
        self._listener.join()

    def run(self, name: str) -> "Result":
        """Waits for the step. The build goes on past a failure, so only the steps that it stopped raise it."""
        result: Result = self._await(name)
        return result

    def publish(self) -> Manifest:
        manifest: Manifest = self._await(_ENDED)
        return manifest

    def _await(self, subject: str) -> Any:
        with self._changed:
            self._changed.wait_for(lambda: subject in self._heard or _ENDED in self._heard)
        found = self._heard.get(subject) or self._heard[_ENDED]
        if isinstance(found, Exception):
            raise found
        return found

    def _listen(self, inbox: Connection) -> None:
        with inbox:
            while _ENDED not in self._heard:
                try:
                    subject, message = inbox.recv()
                except (EOFError, OSError):
                    died = (
                        f"The build of {self.repository.name} died, perhaps for lack of memory. Run the command again"
                    )
                    subject, message = _ENDED, LibrarianError(died)
                if subject == _SAID:
                    self._say(message)
                    continue
                with self._changed:
                    self._heard[subject] = message
                    self._changed.notify_all()


def _build(repository: Repository, outbox: Connection) -> None:
    from librarian.engine.build import Build
    from librarian.engine.workers import follow_parent

    follow_parent()
    turn = threading.Lock()

    def send(subject: str, message: object) -> None:
        with turn:
            outbox.send((subject, message))

    try:
        with Build(repository, lambda line: send(_SAID, line), by_dagster=True) as build:
            for name, result in build.each():
                send(name, result)
            manifest = build.publish()
        send(_SAID, f"{repository.name} can be queried now")
    except Exception as error:
        send(_ENDED, _sendable(error))
    else:
        send(_ENDED, manifest)


def _sendable(error: Exception) -> Exception:
    trace = "".join(traceback.format_exception(error))
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:  # Not every library's exceptions can be pickled.
        copy = RuntimeError(f"{type(error).__name__}: {error}")
    if not isinstance(copy, LibrarianError):
        copy.add_note(trace)
    return copy
