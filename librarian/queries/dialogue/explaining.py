"""`explain`: all that is known of a definition, a file, a component or a topic."""

import re
import time
from dataclasses import replace
from functools import partial

from librarian.errors import BadInput
from librarian.model.reply import Reply
from librarian.queries.deprecated import deprecated_paths
from librarian.queries.dialogue.answering import MOST, answer
from librarian.queries.dialogue.described import described
from librarian.queries.dialogue.gathering import Gathered, describe, gather
from librarian.queries.dialogue.questions import parse
from librarian.queries.dialogue.subjects import Subject
from librarian.queries.dialogue.writings import best
from librarian.queries.reading import Reading
from librarian.queries.statements import Scope, scope_of

KIND = "explain"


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
