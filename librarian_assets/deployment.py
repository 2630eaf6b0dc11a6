"""`librarian up`: starts and stops Dagster's webserver and daemon together."""

import os
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack

from librarian.errors import BadInput, LibrarianError
from librarian.store.files import Busy, exclusive_lock
from librarian.store.home import Home
from librarian_assets.instance.home import open_instance
from librarian_assets.instance.process import start_dagster

_POLL_SECONDS = 0.2
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def serve(home: Home, host: str, port: int, say: Callable[[str], None]) -> None:
    """Runs until the process gets SIGINT, SIGTERM or SIGHUP."""
    home.settings  # noqa: B018 (reports broken settings now, instead of in Dagster's log)
    _require_free(host, port)
    with open_instance(home) as instance:
        instance.all_instigator_state()  # Creates its tables, or the webserver and the daemon would race to.
    stops: list[int] = []
    with ExitStack() as stack:
        try:
            stack.enter_context(exclusive_lock(home.dagster / "up.lock", patience=0))
        except Busy:
            raise BadInput(f"librarian up is already running for {home.path}") from None
        for number in _STOP_SIGNALS:
            signal.signal(number, lambda received, _: stops.append(received))
        options = ("--module-name=librarian_assets.definitions", f"--host={host}", f"--port={port}")
        # Leaving the block closes Dagster's stdin, which stops it, and waits for it to exit.
        dagster = stack.enter_context(start_dagster(home, "dev", *options, "--log-level=warning", stdout=sys.stderr))
        say("Starting Dagster")
        is_announced = False
        while not stops:
            if dagster.poll() is not None:
                raise LibrarianError("Dagster exited unexpectedly. See its output above")
            if not is_announced and _is_listening(host, port):
                is_announced = True
                say(f"Serving on http://{f'[{host}]' if ':' in host else host}:{port}. Stop with Ctrl-C")
            time.sleep(_POLL_SECONDS)
        say("Stopping")


def _require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise BadInput(f"Cannot listen on {host}:{port}: {cause}. Choose another --host or --port") from error


def _is_listening(host: str, port: int) -> bool:
    try:
        socket.create_connection(({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port), _POLL_SECONDS).close()
    except OSError:
        return False
    return True
