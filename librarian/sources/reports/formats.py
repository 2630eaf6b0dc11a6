"""Detects a report's format from its content, and parses it into validated records with secrets masked."""

import dataclasses
import functools
import json
import re
from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import Element, ParseError

import pydantic
from defusedxml import DefusedXmlException, ElementTree

from librarian.colours import without_colours
from librarian.sources.documents import without_namespaces
from librarian.sources.reports import coverage, findings, github, junit, profiles, traces
from librarian.sources.reports.records import KINDS, Malformed, Parsed
from librarian.sources.secrets import mask

LONGEST_TEXT = 20_000  # Characters kept of a message or a body. GitHub allows 65,536, and tracebacks have no limit.

_XML: dict[str, tuple[str, Callable[[Element], Parsed]]] = {
    "coverage": ("Cobertura XML", coverage.cobertura),
    "report": ("JaCoCo XML", coverage.jacoco),
    "testsuites": ("JUnit XML", junit.junit),
    "testsuite": ("JUnit XML", junit.junit),
}
# By the keys at the top.
_JSON: dict[frozenset[str], tuple[str, Callable[[dict[str, Any]], Parsed]]] = {
    frozenset({"runs", "version"}): ("SARIF", findings.sarif),
    frozenset({"meta", "files"}): ("coverage.py JSON", coverage.coverage_py),
    frozenset({"shared", "profiles"}): ("speedscope JSON", profiles.speedscope),
    frozenset({"results"}): ("osv-scanner JSON", findings.osv_scanner),
}
# By the first line.
_TEXT: dict[str, tuple[str, Callable[[str], Parsed]]] = {
    r"mode: (?:set|count|atomic)\s*$": ("Go cover profile", coverage.go_profile),
    r"(?:TN|SF):": ("LCOV", coverage.lcov),
}
_UNKNOWN = (
    "it is in none of the formats that are read: Cobertura, JaCoCo, LCOV, Go cover profile, coverage.py JSON, JUnit,"
    " SARIF, osv-scanner JSON, OTLP JSON, folded stacks, speedscope, and the JSON of gh issue list and gh pr list"
)
_NOT_SPACE = re.compile(r"\S")
# XML allows no control characters but white space. Test runners copy them from a test's output all the same.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#0*(?:[0-8]|1[124-9]|2\d|3[01]);|&#x0*(?i:[0-8bcef]|1[\da-f]);")


@dataclasses.dataclass(frozen=True)
class Read:
    format: str
    kind: str
    records: list[dict[str, Any]]
    roots: list[str]
    scopes: list[str]


def read_report(text: str) -> Read:
    """Raises Malformed, with the cause."""
    name, reader, document = _recognise(text)
    clean = _cleaner()
    try:
        parsed = reader(document)
        records = _checker(parsed.kind).validate_python([vars(record) for record in parsed.records])
        roots, scopes = pydantic.TypeAdapter(list[list[str]]).validate_python([parsed.roots, parsed.scopes])
    except Malformed as error:
        raise Malformed(f"it looks like {name}, but {error}") from error
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        field = next((part for part in first["loc"] if isinstance(part, str)), "name")
        value = clean(repr(first["input"]))[:60]
        raise Malformed(f"it looks like {name}, but a record's {field} is {value}. {first['msg']}") from error
    except KeyError as error:
        raise Malformed(f"it looks like {name}, but a record lacks {clean(str(error))[:60]}") from error
    except (AttributeError, IndexError, OverflowError, TypeError, ValueError) as error:
        raise Malformed(f"it looks like {name}, but a value has the wrong form: {clean(str(error))[:100]}") from error
    # Other tools' files share these outermost names, and would pass for a report of nothing.
    if not records and not scopes and parsed.kind not in ("work_items", "test_results"):
        raise Malformed(f"it looks like {name}, but holds no records")
    return Read(name, parsed.kind, [clean(vars(record)) for record in records], clean(roots), clean(scopes))


def _recognise(text: str) -> tuple[str, Callable[[Any], Parsed], Any]:
    if not (stripped := text.strip()):
        raise Malformed("it is empty")
    first_line = stripped.partition("\n")[0].rstrip()
    for pattern, described in _TEXT.items():
        if re.match(pattern, first_line):
            return *described, text
    # A stack can begin as XML or JSON does: `<module> (a.py:1) 5`, `[unknown];main 5`.
    if profiles.FOLDED_LINE.fullmatch(first_line) and not re.match(r'<\?|[\[{]\s*["{\[]|<[^<>]*="', first_line):
        if ";" in text or re.search(r"\.\w+:\d+", first_line):
            return "folded stacks", profiles.folded, text
    elif stripped[0] == "<":
        root = _xml(stripped)
        if root.tag in _XML:
            return *_XML[root.tag], root
    elif stripped[0] in "[{":
        return _recognise_json(_json_documents(stripped))
    elif re.match(r" \d+\n.*;", text):  # py-spy counts samples with no stack too.
        return "folded stacks", profiles.folded, text
    raise Malformed(_UNKNOWN)


def _recognise_json(documents: list[Any]) -> tuple[str, Callable[[Any], Parsed], Any]:
    if all(isinstance(each, dict) for each in documents) and any("resourceSpans" in each for each in documents):
        return "OTLP JSON", traces.otlp, documents
    document, *others = documents
    if others:
        raise Malformed("it holds several JSON documents, which only traces may. Put each in its own file")
    if isinstance(document, list):
        if all(isinstance(item, dict) and not {"number", "title"}.isdisjoint(item) for item in document):
            return "gh JSON", github.work_items, document
    elif "errors" not in document:  # Semgrep's and Bandit's own JSON have `results` too.
        for keys, described in _JSON.items():
            if keys <= document.keys():
                return *described, document
    raise Malformed(_UNKNOWN)


def _xml(text: str) -> Element:
    try:
        return without_namespaces(ElementTree.fromstring(_NOT_XML.sub("\ufffd", without_colours(text))))
    except ParseError as error:
        raise Malformed(f"its XML is cut short or broken: {error}") from error
    except DefusedXmlException as error:
        raise Malformed("its XML declares entities, which are never expanded") from error


def _json_documents(text: str) -> list[Any]:
    documents, end, decoder = [], 0, json.JSONDecoder()
    try:
        while start := _NOT_SPACE.search(text, end):
            document, end = decoder.raw_decode(text, start.start())
            documents.append(document)
    except ValueError as error:
        raise Malformed(f"its JSON is cut short or broken: {error}") from error
    except RecursionError as error:
        raise Malformed("its JSON is nested too deeply to read") from error
    return documents


@functools.cache
def _checker(kind: str) -> pydantic.TypeAdapter[list[Any]]:
    return pydantic.TypeAdapter(list[KINDS[kind]])  # type: ignore[valid-type]


def _cleaner() -> Callable[[Any], Any]:
    @functools.cache
    def clean_text(text: str) -> str:
        # JSON can spell half of a surrogate pair, which no table can hold.
        masked = mask(without_colours(text).encode(errors="replace").decode()).text
        return masked if len(masked) <= LONGEST_TEXT else f"{masked[:LONGEST_TEXT]}…"

    def clean(value: Any) -> Any:
        if isinstance(value, dict):
            return {clean_text(key): clean(each) for key, each in value.items()}
        if isinstance(value, list):
            return value if value and isinstance(value[0], int) else [clean(each) for each in value]
        return clean_text(value) if isinstance(value, str) else value

    return clean
