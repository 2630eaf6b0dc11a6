"""The arguments that operations share. The command line and the MCP tools take their types and help from here."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal, ParamSpec, TypeVar

from pydantic import Field, ValidationError, validate_call

from librarian.errors import BadInput

P = ParamSpec("P")
T = TypeVar("T")

MOST = 10_000_000
LEVELS = "How far down: 0 system, 1 components, 2 entities, 3 source."


@dataclass(frozen=True)
class Usage:
    """How a command line gives an argument. For text, - means standard input. Words need no quotes around them."""

    placeholder: str
    form: Literal["value", "text", "words"] = "value"


Target = Annotated[
    str,
    Field(
        description="A path, path:line, a name such as Flask.run or users.email, a route such as POST /login, or an id."
    ),
    Usage("TARGET"),
]
Part = Annotated[str | None, Field(description="A component, folder, file, path:line, name or id."), Usage("[TARGET]")]
Within = Annotated[str | None, Field(description="Only under this path or glob."), Usage("PATH")]
Limit = Annotated[int, Field(ge=1, le=MOST, description="Show at most this many."), Usage("N")]
Statements = Annotated[int, Field(ge=1, le=MOST, description="Statements in each section."), Usage("N")]
Depth = Annotated[int, Field(ge=1, le=MOST, description="Follow confident calls this many steps."), Usage("N")]
Level = Annotated[int, Field(ge=0, le=3, description=LEVELS), Usage("N")]
AnyLevel = Annotated[int | None, Field(ge=0, le=3, description=LEVELS), Usage("N")]
By = Annotated[Literal["entity", "file"], Field(description="What a row is.")]
Query = Annotated[
    str, Field(description="A name, a few words, an error message, or a whole bug report."), Usage("QUERY", "words")
]
Question = Annotated[str, Field(description="In English."), Usage("QUESTION", "words")]
Select = Annotated[str, Field(description="One SELECT."), Usage("QUERY", "text")]
Role = Annotated[
    Literal["source", "test", "docs", "config", "generated", "vendored"] | None,
    Field(description="Only files with this role."),
]
Language = Annotated[str | None, Field(description="Only files in this language."), Usage("NAME")]
Explain = Annotated[bool, Field(description="Show each signal's share of the score.")]
Rerank = Annotated[bool, Field(description="Reorder the first results with a cross-encoder.")]
NoteId = Annotated[str, Field(description="A note's id, from the list of notes."), Usage("ID")]
FeedbackId = Annotated[str, Field(description="The id of an answer, a check, a note or another claim."), Usage("ID")]
Outcome = Annotated[Literal["success", "failure"] | None, Field(description="How acting on it went.")]
Rating = Annotated[int | None, Field(ge=1, le=5, description="4 and 5 mean that it was right."), Usage("1-5")]
Correction = Annotated[
    str | None, Field(description="What is true instead. Empty text withdraws a correction."), Usage("TEXT")
]


def checked(operation: Callable[P, T]) -> Callable[P, T]:
    """Turns a wrong argument into `BadInput`."""
    validated = functools.cache(lambda: validate_call(operation))

    @functools.wraps(operation)
    def call(*arguments: P.args, **options: P.kwargs) -> T:
        try:
            return validated()(*arguments, **options)
        except ValidationError as error:
            if operation.__name__ not in error.title:
                raise
            first = error.errors()[0]
            raise BadInput(f"{operation.__name__}: argument {first['loc'][0]} is wrong. {first['msg']}") from None

    return call
