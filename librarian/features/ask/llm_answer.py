"""Has the LLM answer a question from the gathered evidence."""

from dataclasses import asdict, dataclass, field

from librarian.features.ask.evidence import Gathered
from librarian.features.context.budget import SOURCE
from librarian.features.context.context import context
from librarian.features.llm.failure import Unavailable, Unusable
from librarian.features.statements.statements import Statement
from librarian.model.claim import Claim
from librarian.model.defeater import Defeater
from librarian.model.evidence import Evidence
from librarian.model.gap import UNVERIFIED, Gap
from librarian.model.reply import Row
from librarian.text import counted

_CONTEXT_TOKENS = 4_000  # Source for a few functions, beside the gathered evidence.
UNASKED = Gap("llm", "low", (), f"{UNVERIFIED}: there was no evidence to show a model.", "Rephrase the question")


@dataclass(frozen=True)
class LlmAnswer:
    """With no `provenance`, no model's reply stands, and a gap says why."""

    sections: dict[str, list[Statement]] = field(default_factory=dict)
    provenance: Row | None = None
    gaps: list[Gap] = field(default_factory=list)
    rejected: int = 0
    defeaters: list[Defeater] = field(default_factory=list)


def worded(found: Gathered) -> LlmAnswer:
    reading, question = found.reading, found.subject.question
    if not reading.repository.home.settings.llm.enabled:
        return LlmAnswer(gaps=[Unavailable.turned_off().gap()])
    from librarian.features.llm.answers import answer_question
    from librarian.features.llm.prompt import Excerpt

    excerpts = [
        Excerpt(f"{section} ({each.origin}) from {_origin(each.evidence[0])}", each.text, each.evidence[0], False)
        for section, statements in found.sections.items()
        for each in statements
        if each.evidence and section != "source"
    ]
    sources = [row for row in context(reading, question.text, _CONTEXT_TOKENS).results if row["level"] == SOURCE]
    excerpts += [
        Excerpt(f"source of {row['id']}", row["text"], row["evidence"][0])
        for row in sources
        if row["path"] not in found.withdrawn
    ]
    for each in found.sections.get("source", []):
        excerpts.append(Excerpt(f"source from {_origin(each.evidence[0])}", each.text, each.evidence[0]))
    if not excerpts:
        return LlmAnswer(gaps=[UNASKED])
    try:
        answer = answer_question(reading.repository, question.text, excerpts)
    except Unavailable as error:
        return LlmAnswer(gaps=[error.gap()])
    rejected = len(answer.rejected)
    sections = {
        part: [_statement(claim, found) for claim in answer.claims(question.text, claims)]
        for part, claims in answer.reply
    }
    if rejected and not sections["answer"]:
        return LlmAnswer(
            gaps=[Unusable("None of the model's statements passed the citation check").gap()], rejected=rejected
        )
    said = f"{counted(rejected, 'statement')} from the model failed the citation check and went unused."
    gaps = [Gap("llm", "low", (), said, "Read the evidence too")] if rejected else []
    return LlmAnswer(sections, asdict(answer.provenance), gaps, rejected)


def _statement(claim: Claim, found: Gathered) -> Statement:
    """It inherits the doubts about what it cites, such as that a decision was replaced."""
    cited = (each for held in found.sections.values() for each in held if set(each.evidence[:1]) & set(claim.evidence))
    doubts = dict.fromkeys(doubt for each in cited for doubt in each.defeaters)
    return Statement(claim.statement, "llm", claim.evidence, tuple(doubts))


def _origin(evidence: Evidence) -> str:
    return evidence.path or f"{evidence.kind} {evidence.ref}"
