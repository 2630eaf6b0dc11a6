import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.analysis.note_subjects import Citation

CODE = "def pay():\n    return 1\n\ndef refund():\n    return 2\n"
TEXT = "Amounts are in cents"


def noted(project, target):
    [shown] = project.results("show", target)
    return [(n["statement"], n["status"], [e.get("line") for e in n["evidence"]]) for n in shown["domains"]["tribal"]]


def test_a_note_is_seen_at_once_follows_its_code_and_is_doubted_when_that_changes(project):
    project.commit({"a.py": CODE})
    project.refresh()
    project.json("note", "pay", TEXT)
    assert noted(project, "pay") == noted(project, "a.py") == [(TEXT, "supported", [1])]
    assert noted(project, "refund") == []
    assert project.json("search", "pay")["defeaters"] == []

    project.write({"a.py": "import os\n" + CODE.replace("2", "3")})
    assert noted(project, "pay") == [(TEXT, "supported", [2])]

    project.write({"a.py": CODE.replace("1", "100")})
    assert noted(project, "pay") == [(TEXT, "unverified", [None])]
    assert "The code that a note cites, then at line 1, has changed." in project.run("show", "pay").err

    project.commit({"a.py": None, "b.py": CODE.replace("1", "100")})
    project.refresh()
    assert project.rows("SELECT subject, status, defeaters[1].kind FROM claims") == [
        ("b.py::pay", "unverified", "file_changed")
    ]
    project.json("note", "pay", TEXT)
    assert noted(project, "pay") == [(TEXT, "supported", [1])]

    token = "ghp_" + "a1" * 18
    project.json("note", "refund", f"Uses {token}", "--cite", "b.py:1-2", "--cite", "b.py:5")
    assert noted(project, "refund") == [("Uses REDACTED", "supported", [1, 5])]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add_tax", " "], "A note has 1 to 4,000 characters"),
        (["add_tax", "x" * 4001], "this has 4,001"),
        (["OrderOut", "x"], "has 2 definitions"),
        (["add_tax", "x", "--cite", "../outside.py:1"], "names no text file"),
        (["add_tax", "x", "--cite", "backend/shop/pricing.py:40-900"], "whose lines are 1 to"),
    ],
    ids=["empty", "long", "ambiguous", "outside", "beyond"],
)
def test_a_bad_note_is_refused_with_its_cause(service, arguments, cause):
    outcome = service.run("note", *arguments)
    assert outcome.status == 2
    assert cause in outcome.err


def test_competing_claims_about_an_owner_or_a_setting_are_both_kept(service):
    query = "SELECT statement, status, defeaters[1].kind FROM claims WHERE subject = '{}' ORDER BY 1"
    assert service.rows(query.format("worker/main.go")) == [
        ("It is known best by Author Three.", "hypothesis", "contradiction"),
        ("It is owned by four@example.com.", "hypothesis", "contradiction"),
    ]
    assert service.rows(query.format("backend/shop/pricing.py")) == []
    assert [row[1:] for row in service.rows(query.format("SHOP_CACHE_SECONDS"))] == [
        ("hypothesis", "contradiction")
    ] * 2
    assert service.rows(query.format("SHOP_TAX_PERCENT")) == []


def test_what_a_page_names_and_is_not_there_is_an_unverified_claim(service):
    query = "SELECT statement, status FROM claims WHERE subject = 'docs/requirements.md' ORDER BY 1"
    gone = ("docs/refunds.md", "shop.pricing.quote", "shop/prices.py")
    assert service.rows(query) == [(f"There is {name}.", "unverified") for name in gone]


LINES = st.lists(st.sampled_from(["a", "b", ""]), max_size=6)


@given(LINES, LINES.filter(bool), LINES, LINES)
def test_cited_lines_are_found_wherever_they_move(before, cited, after, added):
    citation = Citation.of("a.py", before + cited + after, len(before) + 1, len(before) + len(cited))
    moved = added + before + cited + after
    assert moved[citation.find(moved) - 1 :][: len(cited)] == cited
    assert citation.find([f"{line}!" for line in moved]) is None
