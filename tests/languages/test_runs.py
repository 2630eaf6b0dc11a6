"""A long run of siblings costs work in proportion to its length. Work is counted, never timed."""

import re
import sys
import tomllib
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest
from tree_sitter import Node, Query

from librarian.languages import catalog, parsing, work
from librarian.languages.engine import extract

RUNS = tomllib.loads(Path(__file__).with_name("runs.toml").read_text(encoding="utf-8"))
CASES = [(language, kind) for language, kinds in RUNS.items() for kind in kinds]
SHORT, LONG = 50, 200  # Both are above `relatives.WIDE`, where the code changes its method.
GROWTH = 1.05 * LONG / SHORT
# What is allowed on top. A square adds at least 15,000 to its count: 200² / 2, less four times 50² / 2.
MARGINS = {
    "Python lines": 0,
    "query steps": 4000,  # They are reported by the thousand.
    "nodes listed": 8 * LONG,  # The check of nesting lists the children of large nodes only.
    "parser operations": 400,  # By the hundred.
    "bytes copied": 0,
    "bytes parsed": 8000,  # What is read after the parser's last report is not counted.
}
# Squares inside a grammar, which goes through the rest of the run at each sibling. Only the bound stops them.
IN_THE_GRAMMAR = {
    ("python", "comments"): {"bytes parsed"},
    ("kotlin", "annotations"): {"bytes parsed", "parser operations"},
}
_COUNTERS = (__file__, work.__file__)


def written(template, length):
    """Numbers have one width, so that the text too is in proportion to the length."""
    numbers = [str(10_000 + number) for number in range(length)]
    return re.sub("«(.*?)»", lambda run: "".join(run[1].replace("§", n) for n in numbers), template, flags=re.S)


@contextmanager
def counting():
    """Python's lines miss what one call into tree-sitter does, so its steps, lists and texts are counted too."""
    counts, lines = Counter(), 0

    def trace(_frame, _event, _argument):
        nonlocal lines
        lines += 1
        return trace

    def enter(frame, _event, _argument):
        """Leaves out the parser's callbacks, and the counting itself. Other measures have those."""
        code = frame.f_code
        return None if code.co_qualname.startswith("_tree.") or code.co_filename in _COUNTERS else trace

    def sized(measure, function):
        def counted(*arguments):
            found = function(*arguments)
            counts[measure] += len(found or ())
            return found

        return counted

    def spend(steps):
        if sys._getframe(2).f_code.co_name == "_matches":
            counts["query steps"] += steps
        else:
            counts["parser operations"] += 100
            counts["bytes parsed"] += steps * parsing._BYTES_PER_STEP
        work.spend(steps)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parsing, "spend", spend)
        patch.setattr(parsing, "_CHUNK", 64)  # What is read again within a chunk is not seen.
        patch.setattr(Node, "text", property(sized("bytes copied", Node.text.__get__)))
        for name in ("children", "named_children"):
            patch.setattr(Node, name, property(sized("nodes listed", getattr(Node, name).__get__)))
        patch.setattr(Node, "children_by_field_name", sized("nodes listed", Node.children_by_field_name))
        before = sys.gettrace()
        sys.settrace(enter)
        try:
            yield counts
        finally:
            sys.settrace(before)
            counts["Python lines"] = lines


def work_on(language, text):
    with counting() as counts:
        facts = extract(language, text + "\n")
    assert facts.problems == ()
    return counts


def faster_than_linear(language, kind):
    """By measure, the counts for the short run and the long one."""
    template = RUNS[language][kind]
    extract(language, written(template, 2))  # Loads the language, which is no part of the run's cost.
    short, long = (work_on(language, written(template, length)) for length in (SHORT, LONG))
    return {
        measure: (short[measure], long[measure])
        for measure, margin in MARGINS.items()
        if long[measure] > GROWTH * short[measure] + margin
    }


def test_every_language_with_a_folder_has_runs():
    folders = {file.parent.name for file in catalog.FOLDER.glob("*/language.toml")}
    assert {catalog.family(language) for language, _ in CASES} == folders


@pytest.mark.parametrize(("language", "kind"), CASES)
def test_work_grows_in_proportion_to_a_run_of_siblings(language, kind):
    found = faster_than_linear(language, kind)
    assert found.keys() == IN_THE_GRAMMAR.get((language, kind), set()), found


def test_a_pattern_that_pairs_siblings_with_no_anchor_is_noticed(monkeypatch):
    def unanchored(_folder, load):
        pattern = '((literal_value (keyed_element key: (_) @_a) (keyed_element key: (_) @_b)) (#eq? @_a "Path"))'
        return Query(parsing._grammar(load), pattern)

    monkeypatch.setattr(parsing, "_query", unanchored)
    assert "query steps" in faster_than_linear("go", "map")
