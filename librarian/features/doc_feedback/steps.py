"""The step that computes the documentation tier."""

from typing import Any

from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.features.doc_feedback.required import is_bare_template, required
from librarian.features.doc_feedback.tiers import tier_of
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.store.doc_feedback_file import MISSING, TEMPLATE
from librarian.text import counted

_LINKS_NAMED = 5


@step(
    Stage.VALIDATE,
    Domain.QUALITY,
    reads=("files", "contents", "page_problems"),
    sources=(Source.SETTINGS, Source.DOCUMENTS),
)
def doc_feedback(context: Context) -> None:
    """The documentation tier: whether each required document passes its checks, and the last review's results."""
    files = {row["path"]: row for row in context.db.rows("SELECT path, language, skipped FROM files")}
    documents = []
    for name, path in required(context.observed.project.docs.required, files).items():
        fault, detail = _fault(context, files[path]) if path else (MISSING, f"There is no {name}.")
        documents.append({"name": name, "path": path, "fault": fault, "detail": detail})
    feedback = context.observed.doc_feedback.feedback
    tier = tier_of(not any(each["fault"] for each in documents), feedback)
    has_review = bool(feedback and feedback.is_review)
    context.db.replace("doc_feedback", [(tier, documents, has_review, list(feedback.risks if feedback else ()))])


def _fault(context: Context, file: dict[str, Any]) -> tuple[str | None, str | None]:
    path = file["path"]
    if file["skipped"]:  # It is present, as when it is a symbolic link, and no more can be told.
        return None, f"{path} is not read: {file['skipped']}."
    if is_bare_template(context.texts([path])[path], file["language"]):
        return TEMPLATE, f"{path} has little but headings and placeholders."
    query = "SELECT line, target FROM page_problems WHERE kind = 'broken_link' AND path = $path ORDER BY ALL"
    if broken := context.db.tuples(query, path=path):
        named = ", ".join(f"{target} ({path}:{line})" for line, target in broken[:_LINKS_NAMED])
        return f"fix {counted(len(broken), 'broken link')}", f"These lead nowhere: {named}."
    return None, None
