"""The commands as Typer knows them, and its errors."""

from collections.abc import Iterable
from pkgutil import iter_modules, resolve_name

import typer

from librarian.cli import commands
from librarian.cli.help import Command, Commands
from librarian.errors import BadInput
from librarian.progress import say

# Each needs a group and an example in examples.toml. These three start another front, and are kept with it.
_LAUNCHERS = {
    "index": "librarian_assets.commands:index",
    "up": "librarian_assets.commands:up",
    "mcp": "librarian.mcp.command:command",
}
_PLACES = {
    each.name: f"{commands.__name__}.{each.name}:command" for each in iter_modules(commands.__path__)
} | _LAUNCHERS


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
        command = resolve_name(_PLACES[name])
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, cls=Command)(command)
    return app


def parse_and_run(arguments: list[str]) -> object:
    app = application([arguments[0]] if arguments[0] in _PLACES else _PLACES)
    try:
        return app(arguments, prog_name="librarian", standalone_mode=False)
    except typer.TyperException as error:
        message = error.format_message()
        stop = "" if message.endswith((".", "?", "?)")) else "."
        say(f"error: {message}{stop} See: librarian --help", *_dash_advice(error))
        return BadInput.exit_status
    except typer.Abort:
        raise KeyboardInterrupt from None


def _dash_advice(error: typer.TyperException) -> list[str]:
    """An unknown option may be meant as text, as in a search for `--force`."""
    context = getattr(error, "ctx", None) if hasattr(error, "possibilities") else None
    if context and any(parameter.param_type_name == "argument" for parameter in context.command.params):
        return [f"For an argument that starts with a dash, put it last, after --: {context.command_path} -- -TEXT"]
    return []
