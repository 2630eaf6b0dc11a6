"""Line coverage: Cobertura, JaCoCo, LCOV, Go's cover profile and coverage.py's JSON."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from xml.etree.ElementTree import Element

from librarian.sources.reports.records import FileCoverage, Malformed, Parsed
from librarian.text import lines_of

MOST_LINES = 5_000_000  # Several times the code that Librarian is built for. A Go block can name any range.
_GO_BLOCK = re.compile(r"(.+):(\d+)\.\d+,(\d+)\.\d+ (\d+) (\d+)")

Hits = Iterable[tuple[str, int, bool]]  # Path, line, and whether it ran.


def cobertura(root: Element) -> Parsed:
    hits = (
        (owner.attrib["filename"], int(line.attrib["number"]), float(line.attrib["hits"]) > 0)
        for owner in root.iter("class")
        for line in owner.iterfind("lines/line")
    )
    return _by_file(hits, [source.text.strip() for source in root.iter("source") if source.text])


def jacoco(root: Element) -> Parsed:
    return _by_file(
        (
            f"{package.attrib['name']}/{file.attrib['name']}".lstrip("/"),
            int(line.attrib["nr"]),
            int(line.get("ci", 0)) > 0,
        )
        for package in root.iter("package")
        for file in package.iterfind("sourcefile")
        for line in file.iterfind("line")
    )


def lcov(text: str) -> Parsed:
    def hits() -> Iterator[tuple[str, int, bool]]:
        path = None
        for number, line in enumerate(lines_of(text), 1):
            key, _, value = line.strip().partition(":")
            if key == "SF" and path is None:
                path = value
            elif key == "DA" and path is not None and value.count(",") in (1, 2):
                place, count, *_ = value.split(",")
                yield path, int(place), float(count) > 0
            elif key == "end_of_record":
                path = None
            elif key in ("SF", "DA"):
                raise Malformed(f"line {number} is cut short or out of place")

    if not text.rstrip().endswith("end_of_record"):
        raise Malformed("it is cut short, as its last line is not end_of_record")
    return _by_file(hits())


def go_profile(text: str) -> Parsed:
    def hits() -> Iterator[tuple[str, int, bool]]:
        for number, line in enumerate(lines_of(text), 1):
            if not line.strip() or line.startswith("mode:"):  # Profiles are often joined with `cat`.
                continue
            if not (block := _GO_BLOCK.fullmatch(line.strip())):
                raise Malformed(f"line {number} is cut short, or is not a block")
            if int(block[4]):
                yield from ((block[1], each, int(block[5]) > 0) for each in range(int(block[2]), int(block[3]) + 1))

    return _by_file(hits())


def coverage_py(document: dict[str, Any]) -> Parsed:
    records = []
    for path, file in document["files"].items():
        tests: dict[str, set[int]] = defaultdict(set)
        for line, contexts in file.get("contexts", {}).items():
            for context in contexts:
                # pytest-cov adds the parameters and the phase: `test_a.py::test_b[1]|run`.
                if test := re.split(r"[\[|]", context)[0]:
                    tests[test].add(int(line))
        lines = {test: sorted(ran) for test, ran in tests.items()}
        records.append(FileCoverage(path, file["executed_lines"], file["missing_lines"], lines))
    return Parsed("coverage_lines", [record for record in records if record.covered or record.missed])


def _by_file(hits: Hits, roots: Sequence[str] = ()) -> Parsed:
    """A line that is listed twice, as in two classes or two runs, is covered if either ran it."""
    ran: dict[str, dict[int, bool]] = defaultdict(dict)
    for count, (path, line, is_covered) in enumerate(hits):
        if count == MOST_LINES:
            raise Malformed(f"it lists over {MOST_LINES:,} lines")
        ran[path][line] = is_covered or ran[path].get(line, False)
    records = [
        FileCoverage(path, sorted(n for n in lines if lines[n]), sorted(n for n in lines if not lines[n]), {})
        for path, lines in ran.items()
    ]
    return Parsed("coverage_lines", records, roots)
