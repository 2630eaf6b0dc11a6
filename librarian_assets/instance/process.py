"""Runs Dagster's command line in a process group that exits when its stdin closes, so it never outlives its parent."""

import os
import signal
import subprocess
import sys
import threading
import time
import warnings
from typing import TextIO

from librarian.store.home import Home

_STOP_SECONDS = 10  # After this, the group is killed. That cannot damage an index, and the run is marked as failed.


def start_dagster(home: Home, *arguments: str, stdout: TextIO | None = None) -> "subprocess.Popen[bytes]":
    """Starts `dagster ARGUMENTS` on the home's instance. Close the process's stdin to stop it."""
    return subprocess.Popen(
        [sys.executable, "-m", __name__, *arguments],
        cwd=home.dagster,  # Never a repository: Dagster imports modules and reads .env from its working directory.
        env=os.environ | {"DAGSTER_HOME": str(home.dagster), "LIBRARIAN_HOME": str(home.path)},
        stdin=subprocess.PIPE,
        stdout=stdout,
        start_new_session=True,
    )


def _kill_group() -> None:
    os.killpg(os.getpid(), signal.SIGKILL)


def _watch_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(_STOP_SECONDS)
    _kill_group()


def main() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # Shells start background jobs with SIGINT ignored.
    threading.Thread(target=_watch_parent, daemon=True).start()
    try:
        from dagster._cli import cli

        warnings.filterwarnings("ignore", message=".*superseded")  # It suggests `dg dev`, which needs a dg project.
        cli.main(sys.argv[1:], standalone_mode=False)
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
    finally:
        _kill_group()


if __name__ == "__main__":
    main()
