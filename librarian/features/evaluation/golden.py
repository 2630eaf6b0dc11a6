"""`eval --questions`: scores `ask` against a user's file of questions and expected answers."""

import difflib
import json
import posixpath
from dataclasses import dataclass
from pathlib import Path

from librarian.errors import BadInput
from librarian.features.ask.ask import ask
from librarian.features.evaluation.cases import json_lines
from librarian.features.statements.question import parse
from librarian.model.confidence import absent
from librarian.model.gap import Gap
from librarian.model.reply import Reply, Row
from librarian.repositories.declarations import EVERYTHING, reads
from librarian.repositories.reading import Reading
from librarian.text import counted

MOST_QUESTIONS = 1_000  # With a model on, each is a paid call.
_FIELDS = ("question", "cites", "says", "unanswerable")
_EXAMPLE = '{"question": "Where is tax added?", "cites": ["src/tax.py"], "says": ["add_tax"]}'
_CONFIDENCE = absent("The figures are counts over the questions. Answers are matched by wording, not meaning.")


@dataclass(frozen=True)
class Golden:
    question: str
    cites: tuple[str, ...]
    says: tuple[str, ...]
    is_unanswerable: bool


@reads(EVERYTHING)
def score_questions(reading: Reading, file: Path) -> Reply:
    """The answers are not kept as dialogue. The reply adds the `figures`."""
    questions = read_questions(file)
    replies = [ask(reading, each.question, is_kept=False) for each in questions]
    rows = [_scored(each, reply) for each, reply in zip(questions, replies, strict=True)]
    gaps = list(dict.fromkeys(gap for reply in replies for gap in reply.gaps if gap.category == "llm"))
    if unknown := sorted({path for each in questions for path in each.cites} - reading.snapshot.manifest.files.keys()):
        missing = f"{counted(len(unknown), 'file')} listed under cites could not be found in the index."
        gaps.append(Gap("evaluation", "medium", tuple(unknown), missing, "Give paths from the repository's root"))
    pairs = list(zip(questions, rows, strict=True))
    figures = {
        "right": _share([row["right"] for row in rows]),
        "cited": _share([path not in row["uncited"] for each, row in pairs for path in each.cites]),
        "said": _share([words not in row["unsaid"] for each, row in pairs for words in each.says]),
        "declined": _share([not row["answered"] for each, row in pairs if each.is_unanswerable]),
    }
    return reading.reply(rows, step="entities", confidence=_CONFIDENCE, gaps=gaps, extra={"figures": figures})


def read_questions(file: Path) -> list[Golden]:
    questions = [_golden(fields, place) for place, fields in json_lines(file)]
    if not 0 < len(questions) <= MOST_QUESTIONS:
        raise BadInput(
            f"{file} has {len(questions):,} questions. Give 1 to {MOST_QUESTIONS:,} lines such as {_EXAMPLE}"
        )
    return questions


def _golden(fields: object, place: str) -> Golden:
    if not isinstance(fields, dict):
        raise BadInput(f"{place} must be an object such as {_EXAMPLE}")
    for name in fields:  # Other fields are the user's own, but a misspelt one would make a question easier.
        if name not in _FIELDS and (near := difflib.get_close_matches(name.strip().lower(), _FIELDS, n=1, cutoff=0.8)):
            raise BadInput(f"{place}: there is no field {json.dumps(name)}. Did you mean {near[0]}?")
    question, is_unanswerable = fields.get("question"), fields.get("unanswerable")
    if not isinstance(question, str):
        raise BadInput(f"{place}: question must be text")
    try:
        parse(question, "")  # Before any answer is paid for.
    except BadInput as error:
        raise BadInput(f"{place}: {error}") from error
    cites, says = (_texts(fields.get(name), f"{place}: {name}") for name in ("cites", "says"))
    if not isinstance(is_unanswerable, bool | None) or bool(is_unanswerable) == bool(cites or says):
        raise BadInput(f'{place} needs cites or says, or else "unanswerable": true')
    paths = tuple(dict.fromkeys(posixpath.normpath(path.replace("\\", "/")) for path in cites))
    return Golden(question, paths, says, bool(is_unanswerable))


def _texts(value: object, place: str) -> tuple[str, ...]:
    values = [] if value is None else value if isinstance(value, list) else [value]
    if not all(isinstance(each, str) and each.strip() for each in values):
        raise BadInput(f"{place} must be text, or a list of texts")
    return tuple(dict.fromkeys(str(each).strip() for each in values))


def _scored(golden: Golden, reply: Reply) -> Row:
    """Where there is a correction or a model's answer, the evidence below it does not count."""
    stated = [row for row in reply.results if row["section"] in ("correction", "answer")]
    is_answered = reply.extra["answered"]
    rows = (stated or reply.results) if is_answered else []
    text = _folded(" ".join(row["text"] for row in rows))
    cited = {pointer["path"] for row in rows for pointer in row["evidence"]}
    uncited = [path for path in golden.cites if path not in cited]
    unsaid = [words for words in golden.says if _folded(words) not in text]
    return {
        "question": reply.extra["question"],
        "right": not is_answered if golden.is_unanswerable else not (uncited or unsaid),
        "answered": is_answered,
        "answered_by": stated[0]["origin"] if stated else "evidence",
        "uncited": uncited,
        "unsaid": unsaid,
    }


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _share(outcomes: list[bool]) -> float | None:
    return round(sum(outcomes) / len(outcomes), 3) if outcomes else None
