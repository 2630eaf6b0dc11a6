"""A file that is past the bound on work is a named gap, and everything else goes on."""

import pytest

from librarian.languages import work
from librarian.languages.parsing import syntax_tree
from librarian.sources.secrets import mask

PRICES = "package shop\n\nfun net() = 1\n\nfun gross() = 2\n"
RENAMED = PRICES.replace("gross", "whole")
# Kotlin's parser runs out of operations on these. Python's looks through the rest of the run at each comment.
ANNOTATED = "@Since(10000)\n" * 400 + "class Marked\n"
COMMENTED = ("# " + "Words. " * 20 + "\n") * 200 + "def lost(): pass\n"  # Past the low bound only.
FILES = {
    "src/main/Prices.kt": PRICES,
    "src/main/Cart.kt": "package shop\n\nfun total() = net() + gross()\n",
}
PATH = "src/main/Prices.kt"
NOT_COMPARED = "Changed code is or was too complex to parse, so its definitions were not compared."


@pytest.fixture
def low_bound(monkeypatch):
    """Using up the real steps takes seconds. A build of so few files parses in this process."""
    monkeypatch.setattr(work, "BASE_STEPS", 50_000)
    monkeypatch.setattr(work, "STEPS_PER_CHARACTER", 0)


def parsing_gaps(reply):
    return {gap["missing"]: (gap["subjects"], gap["action"]) for gap in reply["gaps"] if gap["category"] == "parsing"}


def test_the_build_names_the_file_says_what_to_do_and_indexes_the_rest(project, low_bound):
    commented = "x = 1\n" + COMMENTED
    project.commit(FILES | {PATH: PRICES + ANNOTATED, "old.py": commented, "broken.py": "def kept(): pass\nx = = 1\n"})
    project.refresh()
    assert parsing_gaps(project.json("status")) == {
        "Some files are too complex to parse, so their entities and calls are missing."
        " Their text can still be searched.": (
            ["old.py", PATH],
            "Split each file, or list it in .librarianignore; then: librarian refresh",
        ),
        "Some files were parsed only in part, so entities and calls in them may be missing.": (
            ["broken.py"],
            "librarian export parse_problems",
        ),
    }
    assert project.column("SELECT name FROM entities WHERE kind = 'function' ORDER BY name") == ["kept", "total"]
    assert PATH in {row["path"] for row in project.results("search", "Marked")}

    project.write({".librarianignore": f"old.py\n{PATH}\n"}).refresh()
    assert [subjects for subjects, _ in parsing_gaps(project.json("status")).values()] == [["broken.py"]]


@pytest.mark.parametrize(
    ("old", "new", "rules"),
    [
        (PRICES, RENAMED + ANNOTATED, ["syntax"]),
        (PRICES + ANNOTATED, RENAMED + ANNOTATED, []),
        (PRICES + ANNOTATED, RENAMED, []),
    ],
    ids=["goes past", "stays past", "comes back"],
)
def test_a_diff_and_a_release_say_that_the_file_was_not_compared(project, old, new, rules):
    project.commit(FILES | {PATH: old})
    project.git("tag", "v1.0.0")
    project.commit({PATH: new})
    check, impact = project.json("check", "--diff", "v1.0.0"), project.json("impact", "--diff", "v1.0.0")
    assert [row["rule"] for row in check["results"]] == rules
    assert impact["changes"] == []
    for reply in (check, impact):
        assert parsing_gaps(reply)[NOT_COMPARED] == ([PATH], "Review its diff by hand")
    (removed,) = [row for row in project.results("map", "release_readiness") if "public name" in row["subject"]]
    assert (removed["verdict"], removed["items"]) == ("unknown", [])


def test_masking_gives_up_on_the_tree_and_still_finds_the_secret(low_bound):
    text = 'password = "x7Gq2LmZ9pTr4Kd8"\n' + COMMENTED
    assert syntax_tree("python", text) is None
    assert mask(text, "a.py").text == 'password = "REDACTED"\n' + COMMENTED
