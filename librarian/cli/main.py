"""The `librarian` command. Each command imports what it needs when it runs, so that none pays for another."""

import gc
import os
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Any

import typer

from librarian.cli.help import Command, Commands
from librarian.cli.plain import plain_call
from librarian.errors import BadInput, LibrarianError
from librarian.progress import say
from librarian.store.arrow import spare_pandas
from librarian.text import decode_path

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # At Python's 700, importing sets off hundreds that find nothing.

# By module. Each command also needs a group and an example in examples.toml.
_COMMANDS = {
    "building": ("index", "refresh", "status", "up", "repos"),
    "finding": ("search", "show"),
    "orienting": ("overview", "context"),
    "graph": ("callers", "callees", "references"),
    "predicting": ("impact",),
    "reviewing": ("check",),
    "past": ("history", "owners"),
    "adding": ("ingest", "note"),
    "judging": ("feedback",),
    "advising": ("method",),
    "auditing": ("audit",),
    "asking": ("ask", "explain"),
    "tables": ("sql", "export", "map_"),
    "evaluating": ("eval_",),
    "serving": ("report", "mcp"),
    "documenting": ("docs",),
    "shelving": ("library",),
}
_PLACES = {name.rstrip("_"): (module, name) for module, names in _COMMANDS.items() for name in names}


def application(names: Iterable[str] = _PLACES) -> typer.Typer:
    app = typer.Typer(
        help="Turns git repositories into knowledge, with its evidence, confidence and freshness.",
        epilog="Start with: librarian index\n\nFor a command's options and examples: librarian COMMAND --help",
        cls=Commands,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        callback=lambda: None,  # Without one, a lone command would be run with no name.
    )
    for name in names:
        command = _command(name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, cls=Command)(command)
    return app


def _command(name: str) -> Any:
    module, attribute = _PLACES[name]
    return getattr(import_module(f"{__package__}.{module}"), attribute)


def _call(arguments: list[str]) -> object:
    name = arguments[0]
    if name not in _PLACES:
        return application()(arguments, prog_name="librarian", standalone_mode=False)
    if plain := plain_call(name, arguments[1:]):
        return _command(name)(*plain.given, as_json=plain.as_json)
    return application([name])(arguments, prog_name="librarian", standalone_mode=False)


def run(arguments: list[str]) -> int:
    """Returns the exit status. No failure leaves a traceback, unless LIBRARIAN_DEBUG is set."""
    # An option's value cannot be optional here, so the revision after --diff is read as an argument.
    arguments = [part for word in arguments for part in (word.split("=", 1) if word.startswith("--diff=") else [word])]
    try:
        status = _call(arguments or ["--help"])
        sys.stdout.flush()
        return status if isinstance(status, int) else 0
    except typer.TyperException as error:
        say(f"error: {error.format_message()} See: librarian --help", *_dash_advice(error))
        return BadInput.exit_status
    except (typer.Abort, KeyboardInterrupt):
        return _INTERRUPTED
    except (BrokenPipeError, SystemExit) as error:  # The reader, such as `head`, has had enough. Typer exits on that.
        if isinstance(error, SystemExit) and not isinstance(error.__context__, BrokenPipeError):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 0
    except Exception as error:
        if os.environ.get("LIBRARIAN_DEBUG"):
            raise
        if isinstance(error, LibrarianError):
            first, _, second = str(error).partition("\n")
            say(f"error: {first}", *filter(None, [second]))
            return error.exit_status
        cause = str(error).strip().partition("\n")[0]
        say(f"error: {type(error).__name__}: {cause}", "Set LIBRARIAN_DEBUG=1 for the traceback.")
        return LibrarianError.exit_status


def _dash_advice(error: typer.TyperException) -> list[str]:
    """An unknown option may be meant as text, as in a search for `--force`."""
    context = getattr(error, "ctx", None) if hasattr(error, "possibilities") else None
    if context and any(parameter.param_type_name == "argument" for parameter in context.command.params):
        return [f"For an argument that starts with a dash, put it last, after --: {context.command_path} -- -TEXT"]
    return []


def main() -> None:
    spare_pandas()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    status = run([decode_path(os.fsencode(argument)) for argument in sys.argv[1:]])
    gc.freeze()  # Otherwise Python looks through every object before it exits.
    sys.exit(status)
