"""The `librarian` command. It turns errors into a message and an exit status."""

import gc
import os
import sys

from librarian.cli.shortcut import shortcut
from librarian.errors import LibrarianError, is_interrupt
from librarian.progress import say
from librarian.text import decode_path

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # At Python's 700, importing sets off hundreds that find nothing.


def run(arguments: list[str]) -> int:
    """Returns the exit status. No failure leaves a traceback, unless LIBRARIAN_DEBUG is set."""
    # An option's value cannot be optional here, so the revision after --diff is read as an argument.
    arguments = [part for word in arguments for part in (word.split("=", 1) if word.startswith("--diff=") else [word])]
    try:
        status = _dispatch(arguments or ["--help"])
        sys.stdout.flush()
        return status if isinstance(status, int) else 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (BrokenPipeError, SystemExit) as error:  # The reader, such as `head`, has had enough. Typer exits on that.
        if isinstance(error, SystemExit) and not isinstance(error.__context__, BrokenPipeError):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 0
    except Exception as error:
        if is_interrupt(error):
            return _INTERRUPTED
        if os.environ.get("LIBRARIAN_DEBUG"):
            raise
        if isinstance(error, LibrarianError):
            first, _, second = str(error).partition("\n")
            say(f"error: {first}", *filter(None, [second]))
            return error.exit_status
        cause = str(error).strip().partition("\n")[0]
        say(f"error: {type(error).__name__}: {cause}", "Set LIBRARIAN_DEBUG=1 for the traceback.")
        return LibrarianError.exit_status


def _dispatch(arguments: list[str]) -> object:
    if quick := shortcut(arguments):
        return quick()
    from librarian.cli.application import parse_and_run

    return parse_and_run(arguments)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    status = run([decode_path(os.fsencode(argument)) for argument in sys.argv[1:]])
    gc.freeze()  # Otherwise Python looks through every object before it exits.
    sys.exit(status)
