"""Makes commands from the API's operations: their arguments, defaults and help are read from the signature."""

import functools
import inspect
import sys
from collections.abc import Callable, Sequence
from typing import Annotated, Any, get_args, get_origin

import typer

from librarian.api.arguments import MOST, About, Usage
from librarian.cli.help import repository_names
from librarian.cli.opening import opened
from librarian.cli.output import emit
from librarian.errors import BadInput
from librarian.printout import Render
from librarian.text import decode

Function = Callable[..., Any]

_INPUT_BYTES = 1_000_000
_REPO_HELP = "The repository, if not the one that you are in."

Repo = Annotated[str | None, typer.Option(metavar="NAME|PATH", help=_REPO_HELP, autocompletion=repository_names)]
Json = Annotated[bool, typer.Option("--json", help="Print the whole reply as JSON.")]
NoRefresh = Annotated[
    bool, typer.Option("--no-refresh", help="Answer from the index as it is, without catching up with changes.")
]
Limit = Annotated[int, typer.Option(min=1, max=MOST, metavar="N", help="Show at most this many.")]
All = Annotated[bool, typer.Option("--all", help="Answer from every registered repository.")]
Diff = Annotated[
    bool, typer.Option("--diff", help="Take the change since the merge base with REV (by default HEAD), or A..B.")
]
Staged = Annotated[bool, typer.Option("--staged", help="As --diff, but take what is staged, not the working tree.")]


def refuse_repo(repo: str | None) -> None:
    if repo is not None:
        raise BadInput("Give --all or --repo, not both")


def revision(words: list[str] | None, within: str | None, no_refresh: bool = False) -> str | None:
    """After --diff, a command's arguments are at most a revision."""
    if no_refresh:
        raise BadInput("--diff needs an index that matches the change. Leave out --no-refresh")
    if len(words or ()) > 1 or within:
        raise BadInput("--diff takes one revision, such as main or A..B, and neither targets nor --path")
    return words[0] if words else None


def command_for(
    operation: Function, render: Render, register: bool = False, without: Sequence[str] = (), **wording: Any
) -> Function:
    """The command that calls one operation and prints its reply. `wording` is passed to `emit`."""

    @takes_arguments_of(operation, without)
    def command(no_refresh: NoRefresh = False, repo: Repo = None, as_json: Json = False, **arguments: Any) -> None:
        with opened(repo, no_refresh, register=register) as repository:
            emit(operation(repository, **arguments), as_json, render, **wording)

    return command


def always_fresh(operation: Function, render: Render, register: bool = False, **wording: Any) -> Function:
    """Like `command_for`, for an operation that writes or must be current, and so has no --no-refresh."""
    return command_for(operation, render, register, ["no_refresh"], **wording)


def takes_arguments_of(operation: Function, without: Sequence[str] = ()) -> Callable[[Function], Function]:
    """Adds the operation's arguments that a command does not declare itself. It gets them as `**arguments`."""

    def decorate(command: Function) -> Function:
        declared = inspect.signature(command).parameters.values()
        own = [each for each in declared if each.kind != each.VAR_KEYWORD and each.name not in without]
        left_out = {"self", *without, *(each.name for each in own)}
        taken = [each for each in inspect.signature(operation).parameters.values() if each.name not in left_out]
        texts = {each.name for each in taken if _usage(each).form != "value"}

        @functools.wraps(command)
        def call(**given: Any) -> Any:
            for each in taken:
                if (value := given.pop(each.name, None)) is not None:
                    given[each.name] = _text(value) if each.name in texts else value
            return command(**given)

        # Typer reads arguments in order. A command's own come first, and those that most commands share last.
        last = [each for each in own if each.name in ("no_refresh", "repo", "as_json")]
        ordered = [*(each for each in own if each not in last), *map(_for_typer, taken), *last]
        vars(call)["__signature__"] = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in ordered])
        call.__annotations__ = {each.name: each.annotation for each in ordered}
        call.__doc__ = command.__doc__ or (inspect.getdoc(operation) or "").partition("\n\n")[0]
        return call

    return decorate


def _usage(parameter: inspect.Parameter) -> Usage:
    return next((each for each in get_args(parameter.annotation) if isinstance(each, Usage)), Usage(""))


def _for_typer(parameter: inspect.Parameter) -> inspect.Parameter:
    annotation, usage, default = parameter.annotation, _usage(parameter), parameter.default
    kind, *marks = get_args(annotation) if get_origin(annotation) is Annotated else [annotation]
    described: dict[str, Any] = {"help": None, "metavar": usage.placeholder or None}
    for about in (each for each in marks if isinstance(each, About)):  # A later one rewords the help.
        described["help"] = about.description
        described |= {} if about.least is None else {"min": about.least, "max": about.most}
    if usage.form != "value":
        kind = list[str] if usage.form == "words" else str
        described["help"] += " Or - for standard input."
    elif default == ():
        kind, default, described["help"] = list[str] | None, None, f"{described['help']} Repeatable."
    if parameter.kind == parameter.KEYWORD_ONLY:
        info = typer.Option(f"--{parameter.name.replace('_', '-')}", **described)
    else:
        info = typer.Argument(**described)
    return parameter.replace(annotation=Annotated[kind, info], default=default)


def _text(given: str | list[str]) -> str:
    if (text := given if isinstance(given, str) else " ".join(given)) != "-":
        return text
    data = sys.stdin.buffer.read(_INPUT_BYTES + 1)
    if len(data) > _INPUT_BYTES:
        raise BadInput(f"Standard input is over {_INPUT_BYTES:,} bytes")
    return decode(data)
