"""A file that is past the bound on work is a named gap, and everything else goes on."""

import pytest

from librarian.languages.parsing import syntax_tree
from librarian.sources.secrets import mask

PRICES = "package shop\n\nfun net() = 1\n\nfun gross() = 2\n"
RENAMED = PRICES.replace("gross", "whole")
# At each annotation, Kotlin's grammar looks through all that follow.
ANNOTATED = "@Since(10000)\n" * 4000 + "class Marked\n"
PAST_THE_BOUND = PRICES + ANNOTATED
FILES = {
    "src/main/Prices.kt": PRICES,
    "src/main/Cart.kt": "package shop\n\nfun total() = net() + gross()\n",
}
PATH = "src/main/Prices.kt"
NOT_COMPARED = "Changed code is or was too complex to parse, so its definitions were not compared."


def parsing_gaps(reply):
    return {gap["missing"]: (gap["subjects"], gap["action"]) for gap in reply["gaps"] if gap["category"] == "parsing"}


def test_the_build_names_the_file_says_what_to_do_and_indexes_the_rest(project):
    project.commit(FILES | {PATH: PAST_THE_BOUND, "broken.py": "def kept(): pass\nx = = 1\n"})
    project.refresh()
    assert parsing_gaps(project.json("status")) == {
        "Some files are too complex to parse, so their entities and calls are missing."
        " Their text can still be searched.": (
            [PATH],
            "Split each file, or list it in .librarianignore; then: librarian refresh",
        ),
        "Some files were parsed only in part, so entities and calls in them may be missing.": (
            ["broken.py"],
            "librarian export parse_problems",
        ),
    }
    assert project.column("SELECT name FROM entities WHERE kind = 'function' ORDER BY name") == ["kept", "total"]
    assert PATH in {row["path"] for row in project.results("search", "Marked")}

    project.write({".librarianignore": PATH}).refresh()
    assert [subjects for subjects, _ in parsing_gaps(project.json("status")).values()] == [["broken.py"]]


@pytest.mark.parametrize(
    ("old", "new", "rules"),
    [
        (PRICES, RENAMED + ANNOTATED, ["syntax"]),
        (PRICES + "val = =\n", RENAMED + ANNOTATED, []),
        (PAST_THE_BOUND, RENAMED + ANNOTATED, []),
        (PAST_THE_BOUND, RENAMED, []),
    ],
    ids=["goes past", "goes past from a syntax error", "stays past", "comes back"],
)
def test_a_diff_or_a_release_says_that_the_file_was_not_compared_and_guesses_nothing(project, old, new, rules):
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


def test_masking_gives_up_on_the_tree_and_still_finds_the_secret():
    text = 'val password = "x7Gq2LmZ9pTr4Kd8"\n' + ANNOTATED
    assert syntax_tree("kotlin", text) is None
    assert mask(text, PATH).text == 'val password = "REDACTED"\n' + ANNOTATED
