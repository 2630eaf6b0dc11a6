"""The LLM's part of `explain`: a summary of an entity, or a narrative about a module or topic."""

from dataclasses import replace

from librarian.features.ask.evidence import Gathered
from librarian.features.ask.llm_answer import UNASKED, LlmAnswer, worded
from librarian.features.llm.lookup import Understood, narrate, understand
from librarian.features.llm.results import Kind
from librarian.features.llm.rows import SECTIONS
from librarian.features.statements.statements import Scope, Statement
from librarian.model.defeater import Defeater
from librarian.model.evidence import Evidence
from librarian.model.reply import Row
from librarian.shipped import sql


def described(found: Gathered, scope: Scope | None) -> LlmAnswer:
    """With no scope it is a topic. What the ledger holds is used even while the model is off."""
    reading, subject = found.reading, found.subject
    if scope is None:
        if not subject.found:  # Only pages speak of it.
            return worded(found)
        topic = " ".join(subject.question.words).lower()
        return _worded(narrate(reading, Kind.TOPIC, topic, [row["id"] for row in subject.found]))
    if scope.name is None or scope.package:
        return worded(found)
    if scope.entities and scope.entities[0]["kind"] != "file":
        return _worded(understand(reading, [scope.name]))
    if scope.name in reading.db.column(sql("queries/llm/llm_unparsed")):
        return _worded(narrate(reading, Kind.OUTLINE, scope.name))
    narrative = narrate(reading, Kind.MODULE, scope.name)
    # A page or a script defines nothing to write a narrative from.
    is_bare = scope.entities and not (narrative.rows or narrative.gaps)
    return _worded(understand(reading, [scope.name]) if is_bare else narrative)


def _worded(understood: Understood) -> LlmAnswer:
    if not understood.rows:
        return LlmAnswer(gaps=understood.gaps or [UNASKED])
    row, sections = understood.rows[0], dict[str, list[Statement]]()
    said: list[Row] = row.get("content") or [each for name in (*SECTIONS, "hypotheses") for each in row[name]]
    if row.get("summary"):
        evidence = tuple(Evidence(**pointer) for pointer in row["evidence"][:1])  # The summary's citation is the first.
        sections["answer"] = [Statement(row["summary"], "llm", evidence)]
    for each in said:
        own = {name: each[name] for name in ("text", "name", "provenance")}
        section = "answer" if each["section"] == "overview" else each["section"]
        sections.setdefault(section, []).append(replace(Statement.of(each | {"origin": "llm"}), **own))
    doubts = [Defeater(**each) for each in row["defeaters"]]
    return LlmAnswer(sections, row["provenance"], understood.gaps, row["rejected"], doubts)
