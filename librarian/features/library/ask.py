"""`library ask`: answers only from approved sources, or says that they have no answer."""

import json
from dataclasses import asdict, dataclass, field, replace

from librarian.engine.observation import Observation
from librarian.features.library.listing import unreadable
from librarian.features.library.retrieval import look_up
from librarian.features.llm.failure import UNCALIBRATED, Unavailable, Unusable
from librarian.features.statements.question import Question, parse
from librarian.features.statements.statements import Statement
from librarian.model.confidence import absent
from librarian.model.evidence import Evidence
from librarian.model.gap import UNVERIFIED, Gap
from librarian.model.reply import Reply, Row
from librarian.repositories.declarations import reads
from librarian.repositories.deprecated import deprecated_paths
from librarian.repositories.reading import Reading
from librarian.store.library_file.catalog import FILE, Entry, read_catalog

ANSWER, RECOMMENDED, OUTSIDE = "library", "recommended", "outside_the_library"  # Sections.
_FOR_A_MODEL = 8  # Passages.
_QUOTED = absent("The passages are quoted exactly. How often they answer the question is not measured.")
_GENERAL = absent("It is a model's general knowledge, with no source.")


@dataclass(frozen=True)
class Consulted:
    answer: list[Statement] = field(default_factory=list)
    recommended: list[Statement] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    withdrawn: frozenset[str] = frozenset()

    @property
    def sections(self) -> dict[str, list[Statement]]:
        return {ANSWER: self.answer, RECOMMENDED: self.recommended}


NOTHING = Consulted()


def consult(reading: Reading, question: Question, most: int, may_ask_model: bool = True) -> Consulted:
    catalog = read_catalog(reading.repository.root)
    if not catalog.entries:
        return Consulted(gaps=unreadable(catalog))
    has_model = may_ask_model and reading.repository.home.settings.llm.enabled
    found = look_up(reading, catalog.active, question, max(most, _FOR_A_MODEL * has_model))
    quoted = [Statement(row["text"], "quoted", (_citation(entry, row),)) for entry, row in found.passages]
    recommended = [
        Statement(
            f"{_named(entry)} may cover this. Its text is not here.",
            "structural",
            (Evidence("span", FILE, entry.line),),
        )
        for entry in found.recommended[:most]
    ]
    # A fault that leaves its entry in use has no bearing on an answer. `library list` names those too.
    faults = [gap for gap in reading.gaps(["library"]) if gap.severity != "low"]
    consulted = Consulted(
        quoted[:most], recommended, [*found.gaps, *faults], deprecated_paths(reading.repository.root, catalog)
    )
    return _voiced(reading, question, quoted, consulted) if has_model and quoted else consulted


@reads("library_passages", gaps=("library",))
def ask_library(reading: Reading, text: str, limit: int = 3, fallback: bool = False) -> Reply:
    """With `fallback`, what the library cannot answer is put to the model's general knowledge."""
    question = parse(text, "")
    consulted, settings = consult(reading, question, limit), Observation(reading.repository).project.library
    rows = [each.row(section) for section, statements in consulted.sections.items() for each in statements]
    gaps, is_found = consulted.gaps, bool(consulted.answer)
    if not is_found and fallback:
        outside = ask_outside(reading, text)
        rows, gaps = [*rows, *outside.results], [*gaps, *outside.gaps]
    has_words = any(row["origin"] == "llm" for row in rows)
    is_outside = any(row["section"] == OUTSIDE for row in rows)
    return reading.reply(
        rows,
        step="library_passages",
        confidence=_GENERAL if is_outside else UNCALIBRATED if has_words else _QUOTED,
        gaps=gaps,
        next=[] if is_found or fallback else [reading.command("library", "ask", question.text, "--fallback")],
        extra={
            "question": question.text,
            "found": is_found,
            "message": None if is_found else settings.not_found,
            "outside_library": is_outside,
            "unverified": None if has_words or not is_found else UNVERIFIED,
        },
    )


@reads("library_passages")
def ask_outside(reading: Reading, text: str) -> Reply:
    """The model's general knowledge alone. Only a person's yes or `--fallback` leads here."""
    from librarian.features.llm.answers import look_up_generally

    try:
        answer = look_up_generally(reading.repository, parse(text, "").text)
    except Unavailable as error:
        return reading.reply([], step="library_passages", confidence=_GENERAL, gaps=[error.gap()])
    said = Statement(" ".join(answer.reply.answer.split()), "llm", provenance=asdict(answer.provenance))
    return reading.reply([said.row(OUTSIDE)], step="library_passages", confidence=_GENERAL)


def _voiced(reading: Reading, question: Question, quoted: list[Statement], plain: Consulted) -> Consulted:
    """Where the model has read the passages, it is the judge of whether they answer. Where it fails, they stand."""
    from librarian.features.llm.answers import answer_from_library
    from librarian.features.llm.prompt import Excerpt

    excerpts = [Excerpt(str(each.evidence[0].ref), each.text, each.evidence[0], False) for each in quoted]
    voice = Observation(reading.repository).project.library.voice
    request = f"The question: {question.text}" + f"\nThe voice: {json.dumps(voice, ensure_ascii=False)}" * bool(voice)
    try:
        answer = answer_from_library(reading.repository, request, excerpts)
        if answer.rejected and not answer.reply.answer:
            raise Unusable("None of the model's statements passed the citation check")
    except Unavailable as error:
        return replace(plain, gaps=[*plain.gaps, error.gap()])
    claims, by = answer.claims(question.text), asdict(answer.provenance)
    return replace(plain, answer=[Statement(each.statement, "llm", each.evidence, provenance=by) for each in claims])


def _named(entry: Entry) -> str:
    return f"{entry.id} {entry.title}" + f" ({entry.author})" * bool(entry.author)


def _citation(entry: Entry, passage: Row) -> Evidence:
    places = (
        passage["page"] and f"page {passage['page']}",
        passage["section"] and f"section “{passage['section']}”",
        passage["line"] and f"line {passage['line']}",
    )
    return Evidence("record", ref=", ".join([f"{entry.id} {entry.title}", *filter(None, places)]))
