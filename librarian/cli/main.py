"""The `librarian` command. Each command imports what it needs when it runs, so that none pays for another."""

import os
import sys

import typer

from librarian.cli import (
    adding,
    advising,
    asking,
    auditing,
    building,
    documenting,
    evaluating,
    finding,
    graph,
    judging,
    orienting,
    past,
    predicting,
    reviewing,
    serving,
    shelving,
    tables,
)
from librarian.cli.help import Command, Commands
from librarian.errors import BadInput, LibrarianError
from librarian.progress import say
from librarian.store.arrow import spare_pandas
from librarian.text import decode_path

_INTERRUPTED = 130

app = typer.Typer(
    help="Turns git repositories into knowledge, with its evidence, confidence and freshness.",
    epilog="Start with: librarian index\n\nFor a command's options and examples: librarian COMMAND --help",
    cls=Commands,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (  # Each also needs a group and an example in examples.toml.
    building.index,
    building.refresh,
    building.status,
    building.up,
    finding.search,
    finding.show,
    orienting.overview,
    orienting.context,
    graph.callers,
    graph.callees,
    graph.references,
    predicting.impact,
    reviewing.check,
    past.history,
    past.owners,
    adding.ingest,
    adding.note,
    judging.feedback,
    advising.method,
    auditing.audit,
    asking.ask,
    asking.explain,
    tables.sql,
    tables.export,
    tables.map_,
    evaluating.eval_,
    serving.report,
    serving.mcp,
):
    app.command(command.__name__.rstrip("_"), cls=Command)(command)
app.add_typer(building.repos, name="repos")
app.add_typer(documenting.docs, name="docs")
app.add_typer(shelving.library, name="library")


def run(arguments: list[str]) -> int:
    """Returns the exit status. No failure leaves a traceback, unless LIBRARIAN_DEBUG is set."""
    # An option's value cannot be optional here, so the revision after --diff is read as an argument.
    arguments = [part for word in arguments for part in (word.split("=", 1) if word.startswith("--diff=") else [word])]
    try:
        status = app(arguments or ["--help"], prog_name="librarian", standalone_mode=False)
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
    sys.exit(run([decode_path(os.fsencode(argument)) for argument in sys.argv[1:]]))
