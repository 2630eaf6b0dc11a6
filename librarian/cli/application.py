"""The commands as Typer knows them, and its errors."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

import typer

from librarian.cli.help import Command, Commands
from librarian.errors import BadInput
from librarian.progress import say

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
    "notes": ("notes",),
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


def parse_and_run(arguments: list[str]) -> object:
    app = application([arguments[0]] if arguments[0] in _PLACES else _PLACES)
    try:
        return app(arguments, prog_name="librarian", standalone_mode=False)
    except typer.TyperException as error:
        say(f"error: {error.format_message()} See: librarian --help", *_dash_advice(error))
        return BadInput.exit_status
    except typer.Abort:
        raise KeyboardInterrupt from None


def _dash_advice(error: typer.TyperException) -> list[str]:
    """An unknown option may be meant as text, as in a search for `--force`."""
    context = getattr(error, "ctx", None) if hasattr(error, "possibilities") else None
    if context and any(parameter.param_type_name == "argument" for parameter in context.command.params):
        return [f"For an argument that starts with a dash, put it last, after --: {context.command_path} -- -TEXT"]
    return []
