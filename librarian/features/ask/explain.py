"""`explain`: everything known about a definition, a file, a component or a topic."""

import re
import time
from dataclasses import replace
from functools import partial

from librarian.errors import BadInput
from librarian.features.ask.ask import MOST, answer
from librarian.features.ask.evidence import Gathered, describe, gather
from librarian.features.ask.llm_explanation import described
from librarian.features.ask.subjects import Subject
from librarian.features.ask.written_records import best
from librarian.features.statements.question import parse
from librarian.features.statements.statements import Scope, scope_of
from librarian.model.reply import Reply
from librarian.repositories.declarations import EVERYTHING, reads, tables_of
from librarian.repositories.deprecated import deprecated_paths
from librarian.repositories.opening import Reader
from librarian.repositories.reading import Reading
from librarian.store.ledger import Ledger

KIND = "explain"


@reads(EVERYTHING)
def explain(reading: Reading, target: str, within: str | None = None, limit: int = MOST) -> Reply:
    started, project = time.monotonic(), reading.repository.name
    question = replace(parse(project if target.strip() == "." else target, project), kind="how", angle="")
    try:
        scope = scope_of(reading, target, within)
    except BadInput:
        # Words can be a topic. What is written as a name or a path is a mistake, and the error suggests near ones.
        if within or re.fullmatch(r"\S*(?:[_./:]|[a-z][A-Z])\S*", target.strip()):
            raise
        found = gather(Subject(reading, question), limit)
        found.quote("reasons", found.writings.reasons)
        found.withdraw(deprecated_paths(reading.repository.root))
        return answer(found, KIND, f"{KIND} {question.key}", partial(described, scope=None), started)
    name = (
        scope.entities[0]["name"].rpartition(".")[0] or scope.entities[0]["name"] if scope.entities else scope.package
    )
    found = Gathered(Subject(reading, replace(question, words=(name,) if name else ()), scope), limit)
    _gather(found, scope)
    asked_for = set(scope.files if scope.entities else ())
    found.withdraw(deprecated_paths(reading.repository.root) - asked_for)
    return answer(found, KIND, f"{KIND} {scope.name or '.'}", partial(described, scope=scope), started)


def _gather(found: Gathered, scope: Scope) -> None:
    found.definitions(answers=True)
    found.state("notes", scope)
    describe(found, scope)
    if scope.name is None:
        found.state("components", scope)
        found.state("reasons", scope, "decisions")
        found.suggest("method", "onboard")
        return
    found.users(scope)
    own = [each for each in found.writings.reasons if each.is_about_subject]
    in_code = [each for each in found.writings.in_code if each.gives_reason]
    found.quote("reasons", best([*own, *in_code, *found.explained_changes()]))
    for kind in ("pages", "tests", "owners"):
        found.state(kind, scope)
    found.origin()


def explain_and_record(reader: Reader, target: str, within: str | None, limit: int) -> Reply:
    ledger = Ledger(reader.repository)
    with reader.reading(tables_of(explain)) as reading:
        before, reply = ledger.last_number(), explain(reading, target, within, limit)
    if ledger.last_number() != before:  # What a model has just said feeds the index, which would now be behind.
        reader.catch_up()
    return reply
