"""Dagster's command line, in a process group that ends when standard input closes: also if the parent is killed."""

import os
import signal
import sys
import threading
import time
import warnings

_STOP_SECONDS = 10  # Then whatever is left is killed. A build survives that, and its run is marked as failed.


def _end_group() -> None:
    os.killpg(os.getpid(), signal.SIGKILL)


def _watch_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(_STOP_SECONDS)
    _end_group()


def main() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell starts background jobs with it ignored.
    threading.Thread(target=_watch_parent, daemon=True).start()
    try:
        from dagster._cli import cli

        warnings.filterwarnings("ignore", message=".*superseded")  # `dg dev` replaces it only in projects made by dg.
        cli.main(sys.argv[1:], standalone_mode=False)
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
    finally:
        _end_group()


if __name__ == "__main__":
    main()
