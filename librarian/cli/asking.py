"""Commands that answer in sentences."""

from itertools import groupby
from typing import Annotated

import typer

from librarian.cli.inputs import reader, reading, text_or_stdin
from librarian.cli.options import Json, Repo, Within
from librarian.cli.output import confidence_cell, emit, write, write_wrapped
from librarian.cli.statements import write_code, write_statement
from librarian.model.reply import Row

Most = Annotated[int, typer.Option("--limit", min=1, max=100, metavar="N", help="Statements in each section.")]

_CODE = ("source", "example")
HEADINGS = {
    "correction": "Corrected answer",
    "corrections": "Corrections about the same code",
    "library": "From the library",
    "recommended": "In the library, to read",
    "outside_the_library": "Outside the library: a model's general knowledge, with no source",
    "reasons": "Stated reasons",
    "passages": "What pages and comments say",
    "wiring": "Settings and routes",
    "mentions": "Lines that have it",
    "calls": "It calls, in this order",
    "users": "Used by",
    "impact": "What a change can reach",
    "surface": "What outside code may rely on",
    "pages": "Pages that name it",
    "method": "General advice",
}


def ask(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="In English, or - for standard input.")],
    limit: Most = 3,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Answer why, how, what if, where, when, who or what to do, with evidence."""
    from librarian.features.ask import ask as ask_ask

    text = text_or_stdin(" ".join(question))
    with reading(repo) as opened:
        emit(ask_ask.ask(opened, text, limit), as_json, write_answer)


def explain(
    target: Annotated[list[str], typer.Argument(metavar="TARGET", help="A definition, file, component or topic.")],
    path: Within = None,
    limit: Most = 3,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Explain a definition, a file, a component or a topic, with evidence."""
    from librarian.features.ask import explain as ask_explain

    with reader(repo) as opened:
        emit(ask_explain.explain_and_record(opened, " ".join(target), path, limit), as_json, write_answer)


def write_answer(reply: Row) -> None:
    if not reply["answered"] and reply["results"]:
        write("The evidence has no answer to this. Here is the nearest that it has.")
        write()
    for section, rows in groupby(reply["results"], key=lambda row: row["section"]):
        write(HEADINGS.get(section, section.replace("_", " ").capitalize()), bold=True)
        for row in rows:
            (write_code if section in _CODE else write_statement)(row, "  ")
        write()
    for label, name in (("Caveat: ", "caveats"), ("Question: ", "clarifying_questions")):
        for text in reply[name]:
            write_wrapped(text, label)
    if reply["see_also"]:
        write_wrapped(", ".join(reply["see_also"]), "See also: ")
    models = dict.fromkeys(row["provenance"]["model"] for row in reply["results"] if row["origin"] == "llm")
    by = f", by {', '.join(models)}" if models else ""
    write(f"Answer {reply['id']}{by}. Confidence: {confidence_cell(reply['confidence'])}.")
