"""`docs`: reports the documentation tier from the saved review, and starts a new review on request."""

import time
from dataclasses import asdict, replace

from librarian.errors import BadInput
from librarian.features.doc_feedback.tiers import STALE_SECONDS, header, tier_of
from librarian.model.confidence import absent
from librarian.model.defeater import Defeater
from librarian.model.gap import Gap
from librarian.model.reply import Reply, Row
from librarian.repositories.declarations import reads, tables_of
from librarian.repositories.opening import CatchUp, Reader
from librarian.repositories.reading import Reading
from librarian.store.doc_feedback_file import FILE, UNASSESSED, Feedback, Remark, read_feedback

_CONFIDENCE = absent("The review's confidence is the model's own estimate, and is uncalibrated.")
_OUTDATED = Remark("changed since the review")


@reads("doc_feedback")
def docs(reading: Reading) -> Reply:
    """A row for each required document, and for any other that the review speaks of."""
    stored, documents = read_feedback(reading.repository.root), reading.db.value("SELECT required FROM doc_feedback")
    feedback = stored.feedback or Feedback()
    is_stale = stored.feedback is not None and time.time() - (stored.written_at or 0) > STALE_SECONDS
    remarks = {name.upper(): remark for name, remark in feedback.docs.items()}
    names = {each["name"].upper() for each in documents}
    spoken_of = () if feedback.is_replaceable else feedback.docs
    others: list[Row] = [{"name": name, "path": None} for name in spoken_of if name.upper() not in names]
    rows = [
        _row(each, remarks.get(each["name"].upper(), Remark()), feedback.is_review, is_stale)
        for each in (*documents, *others)
    ]
    all_passed = not any(each["fault"] for each in documents)
    tier = tier_of(all_passed, stored.feedback)
    lack = stored.problem or (None if feedback.is_review else "No model has assessed the documents")
    extra = {
        "tier": tier,
        "header": header(tier, stored.feedback, is_stale),
        "docs_all_passed": all_passed,
        "overall_quality": feedback.quality,
        "stated_confidence": feedback.confidence if feedback.is_review else None,
        "critical_risks": list(feedback.risks),
        "generated_at": feedback.generated_at,
        "stale": is_stale,
    }
    old = Defeater("stale_data", "low", FILE, "The review is over ten minutes old.")
    return reading.reply(
        rows,
        step="doc_feedback",
        confidence=_CONFIDENCE,
        defeaters=[old] if is_stale else [],
        gaps=[Gap("docs", "medium", (), f"{lack}.", reading.command("docs", "review"))] if lack else [],
        extra=extra,
    )


def _row(document: Row, said: Remark, is_review: bool, is_stale: bool) -> Row:
    """A structural fault is as of now, and so comes before what the file says and is never stale."""
    fault, detail = document.get("fault"), document.get("detail") or ""
    if "fault" in document and said.is_structural and not is_review:
        said = Remark()
    elif "fault" in document and said.is_structural and said.one_liner not in (fault, UNASSESSED):
        said = _OUTDATED
    is_theirs = bool(said.one_liner) and not fault and said is not _OUTDATED
    return {
        "name": document["name"],
        "path": document["path"],
        "passed": None if "fault" not in document else not fault,
        "one_liner": fault or said.one_liner or UNASSESSED,
        "paragraph": said.paragraph if detail in said.paragraph else f"{detail} {said.paragraph}".strip(),
        "origin": "quoted" if is_theirs else "structural",
        "stale": is_stale and is_theirs,
    }


def review_docs(reader: Reader) -> Reply:
    from librarian.features.doc_feedback.review import review

    if reader.repository.origin:
        raise BadInput(
            f"{reader.repository.name} is a copy of {reader.repository.origin}. Review a checkout of your own"
        )
    with reader.reading(tables_of(review), CatchUp.ALWAYS) as reading:
        done = review(reader.repository, reading.db, write=True)
    with reader.reading(tables_of(docs), CatchUp.ALWAYS) as reading:
        reply = docs(reading)
    extra = {
        "written": done.is_written,
        "provenance": done.provenance and asdict(done.provenance),
        "rejected": done.rejected,
    }
    return replace(reply, gaps=tuple(done.gaps), extra=reply.extra | extra)
