"""Has the LLM review the required documents against the maps, and writes the review file."""

from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import BaseModel, Field

from librarian.errors import LibrarianError
from librarian.features.llm.citations import Statement, fault
from librarian.features.llm.client import Answer, Client
from librarian.features.llm.exchanges import Provenance
from librarian.features.llm.failure import Unavailable, Unusable
from librarian.features.llm.prompt import Excerpt
from librarian.model.evidence import Evidence
from librarian.model.gap import Gap
from librarian.model.reply import Row
from librarian.repositories.declarations import reads
from librarian.shipped import sql
from librarian.store import doc_feedback_file
from librarian.store.database import Database
from librarian.store.doc_feedback_file import UNASSESSED, Feedback, Remark
from librarian.store.home import Repository
from librarian.text import counted

_DOCUMENT_CHARACTERS = 120_000  # Shared by all of them: about 30,000 tokens.
_FACTS_OF_A_KIND = 60
_REPLY_TOKENS = 4_000
_LONGEST_HINT = 60
_REMOVE = "Correct it, or delete it"


class Finding(Statement):
    hint: str


class DocumentReview(BaseModel):
    name: str
    findings: list[Finding]


class DocsReview(BaseModel):
    documents: list[DocumentReview]
    critical_risks: list[Statement]
    overall_quality: int = Field(ge=1, le=5)
    confidence: int = Field(ge=0, le=100)


@dataclass(frozen=True)
class Reviewed:
    feedback: Feedback
    gaps: list[Gap]
    is_written: bool = False
    provenance: Provenance | None = None  # With none, no model has assessed anything.
    rejected: int = 0


@reads("doc_feedback", "page_problems", "api", "build_ci", "component_summaries", "configuration", "data_model")
def review(repository: Repository, db: Database, write: bool) -> Reviewed:
    """Without a model, only the structural hints are written, and never over another review."""
    before = doc_feedback_file.read_feedback(repository.root)
    if write and before.is_newer:
        raise LibrarianError(f"{before.problem}, so it is left untouched. Upgrade Librarian")
    documents: list[Row] = db.value("SELECT required FROM doc_feedback")
    evidence, gaps = _evidence(db, documents)
    try:
        if not evidence:
            raise Unusable("There is no document to review")
        names = ", ".join(each["name"] for each in documents if each["path"])
        with Client(repository) as client:
            answer = client.ask("doc_review", evidence, f"The documents: {names}", DocsReview, max_tokens=_REPLY_TOKENS)
    except Unavailable as error:
        hints = {each["name"]: Remark(each["fault"] or UNASSESSED, each["detail"] or "") for each in documents}
        is_free = before.written_at is None or (before.feedback is not None and before.feedback.is_replaceable)
        if write and is_free:
            doc_feedback_file.write_feedback(repository.root, Feedback(docs=hints))
        damage = [] if is_free or not before.problem else [Gap("docs", "medium", (), f"{before.problem}.", _REMOVE)]
        return Reviewed(Feedback(docs=hints), [error.gap(), *damage], write and is_free)
    risks = (*(_said(answer, risk) for risk in answer.reply.critical_risks), *_unverified_risks(answer))
    remarks = {each["name"]: _remark(answer, each) for each in documents}
    feedback = Feedback(answer.reply.overall_quality, answer.reply.confidence, risks, remarks)
    if answer.rejected:
        said = f"{counted(len(answer.rejected), 'statement')} from the model failed the citation check."
        gaps.append(Gap("llm", "medium", (), said, "Treat its quality score with caution, or try another model"))
    if write:
        doc_feedback_file.write_feedback(repository.root, feedback)
    return Reviewed(feedback, gaps, write, answer.provenance, len(answer.rejected))


def _evidence(db: Database, documents: list[Row]) -> tuple[list[Excerpt], list[Gap]]:
    names = {each["path"]: each["name"] for each in documents if each["path"]}
    query = "SELECT path, text FROM contents WHERE path IN $paths AND text <> '' ORDER BY length(text), path"
    texts, room, excerpts, cut = db.tuples(query, paths=list(names)) if names else [], _DOCUMENT_CHARACTERS, [], []
    for number, (path, text) in enumerate(texts):
        part = text[: room // (len(texts) - number)]
        room -= len(part)
        cut += [path] * (part != text)
        about = f"{'the start of ' * (part != text)}the document {names[path]}, at {path}"
        excerpts.append(Excerpt(about, part, Evidence("span", path, 1)))
    missing = f"The model was shown only the start of {counted(len(cut), 'long document')}."
    gaps = [Gap("docs", "medium", tuple(cut), missing, "Split them, or require fewer")] if cut else []
    return [*excerpts, *_facts(db, list(names))] if excerpts else [], gaps


def _facts(db: Database, paths: list[str]) -> Iterator[Excerpt]:
    for about, text, pointer in db.tuples(
        sql("queries/doc_feedback/doc_review_facts"), most=_FACTS_OF_A_KIND, paths=paths
    ):
        if text:
            yield Excerpt(f"from the code: {about}", text, Evidence(**pointer), is_verbatim=False)


def _remark(answer: Answer[DocsReview], document: Row) -> Remark:
    """A structural fault comes first. It is ready only if the model looked at it and said nothing against it."""

    def own(reply: DocsReview) -> list[DocumentReview]:
        return [
            each
            for each in reply.documents
            if each.name.lower() in (document["name"].lower(), (document["path"] or "").lower())
        ]

    findings = [finding for each in own(answer.reply) for finding in each.findings]
    is_ready = own(answer.unchecked) and not any(each.findings for each in own(answer.unchecked))
    hint = " ".join((findings[0].hint or findings[0].text).split())[:_LONGEST_HINT] if findings else None
    sentences = filter(None, [document["detail"], *(_said(answer, finding) for finding in findings)])
    return Remark(document["fault"] or hint or ("ready" if is_ready else UNASSESSED), " ".join(sentences))


def _unverified_risks(answer: Answer[DocsReview]) -> Iterator[str]:
    """A bad quote does not show that a risk is false, and dropping the risk would raise the tier."""
    for risk in answer.unchecked.critical_risks:
        if risk.text.strip() and (reason := fault(risk, answer.excerpts)):
            yield f"Unverified, as {reason}: {' '.join(risk.text.split())}"


def _said(answer: Answer[DocsReview], statement: Statement) -> str:
    places = (f"{each.path}:{each.line}" if each.line else each.path or each.ref for each in answer.evidence(statement))
    return f"{statement.text} [{', '.join(map(str, places))}]"
