"""What an earlier release stored opens whole. See `tests/format_1`."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from librarian.store import registry
from librarian.store.ledger import Ledger
from tests.format_1 import FILES, FOLDER, PASSWORD
from tests.harness import Project

TOTAL, REFUND = "b27e6f5605386384bf72c8238c90e83e", "7a74715b3bf86a3fcbb0b128e1930fde"


def old_home(tmp_path):
    """Returns the project and its ledger's file. The folder of a ledger is named after the repository's path."""
    shop = Project.create(tmp_path / "shop", tmp_path / "home")
    shop.commit(FILES)
    family = registry.family_of("shop", str(shop.root / ".git"))
    (folder := shop.home / "repositories" / family).mkdir(parents=True)
    registered = (FOLDER / "repos.json").read_text().replace("/src/shop", str(shop.root))
    (shop.home / "repos.json").write_text(registered.replace("shop-3372e3795aad", family))
    return shop, shutil.copy(FOLDER / "ledger.sqlite", folder)


def stored(file):
    with closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True)) as connection:
        return connection.execute("SELECT * FROM entries ORDER BY number").fetchall()


def notes(project):
    return {row["subject"]: (row["status"], row["statement"]) for row in project.results("notes", "list")}


def test_all_that_a59dded_stored_is_found(tmp_path):
    shop, ledger = old_home(tmp_path)
    shop.refresh()
    assert [row["name"] for row in shop.results("repos")] == ["shop"]

    found = notes(shop)
    assert found.pop("shop.py::checkout")[1].startswith("Staging needs DB_PW=")
    assert found == {
        "prices.py::total": ("supported", "Amounts are in cents"),
        "prices.py::refund": (
            "corrected",
            "Correction: The fee is ten percent (The note said: The fee is five percent)",
        ),
    }
    answers = shop.rows("SELECT user_rating, user_correction[:17] FROM librarian_dialogue ORDER BY user_rating")
    assert answers == [(2, "The till calls it"), (5, None), (None, None), (None, None)]
    assert shop.results("ask", "Why does checkout exist?")[0]["text"].startswith("The till calls it")
    [judged] = shop.results("feedback", REFUND, "--outcome", "failure")
    assert (judged["rating"], judged["correction"]) == (1, "The fee is ten percent")
    assert shop.column("SELECT failed FROM outcomes ORDER BY number") == [False, True]
    lines = shop.rows("SELECT line, is_covered FROM coverage_lines WHERE path = 'prices.py' ORDER BY line")
    assert lines == [(3, True), (4, True), (8, False), (9, False)]
    assert shop.rows("SELECT number, title FROM work_items") == [(7, "Refunds are too small")]
    assert "llm" in {row["origin"] for row in shop.results("explain", "total")}
    audit = shop.json("audit")
    assert audit["results"] == [], audit
    assert shop.results("feedback", "90afe5230846e3a9d5d5fceb5a623867", "--rating", 3)[0]["kind"] == "check"
    assert stored(ledger)[:23] == stored(FOLDER / "ledger.sqlite")

    shop.write({"prices.py": "x = 1\n", "sums.py": FILES["prices.py"]})
    assert notes(shop)["sums.py::total"] == ("supported", "Amounts are in cents")


def test_a_secret_that_a59dded_stored_is_masked_wherever_it_is_shown(tmp_path):
    shop, ledger = old_home(tmp_path)
    with closing(sqlite3.connect(ledger)) as connection, connection:
        connection.execute("UPDATE entries SET body = replace(body, 'DB_PW=', 'password=')")
    shop.refresh()
    shop.json("notes", "export", "--out", tmp_path / "notes.jsonl")
    commands = [("notes",), ("show", "checkout"), ("explain", "checkout"), ("ask", "Why does checkout exist?")]
    for shown in (*(shop.run(*each).out for each in commands), (tmp_path / "notes.jsonl").read_text()):
        assert ("REDACTED" in shown, PASSWORD in shown) == (True, False), shown
    assert [name for name, rows in shop.tables().items() if PASSWORD.lower() in str(rows).lower()] == []


@pytest.mark.parametrize("is_removed", [False, True])
def test_an_old_ledger_is_given_to_its_own_repository_and_to_no_other(tmp_path, is_removed):
    shop, _ = old_home(tmp_path)
    if is_removed:
        (shop.home / "repos.json").write_text(json.dumps({"format": 1, "repositories": []}))
    shop.root.rename(tmp_path / "aside")
    other = Project.create(shop.root, shop.home)
    other.commit({"prices.py": "def total(): pass\n"})
    assert other.run("index", "--no-build").status == 0
    assert Ledger(other.repository).entries() == []
    assert [row["notes"] for row in other.json("repos")["ledgers"]] == [3]

    shutil.rmtree(other.root)
    (tmp_path / "aside").rename(shop.root)
    assert Ledger(shop.repository).find(TOTAL)


def test_an_old_ledger_goes_to_a_new_clone_over_ssh(tmp_path):
    shop, _ = old_home(tmp_path)
    (folder := shop.home / "checkouts" / "shop").mkdir(parents=True)
    (folder / "remote").write_text(
        "9a96249c28f2adad9b326f987dcf8595"
    )  # As a59dded kept https://example.com/team/shop.git
    shop.git("clone", "-q", ".", str(tmp_path / "again"))
    shutil.rmtree(shop.root)
    again = shop.at(tmp_path / "again")
    again.git("remote", "set-url", "origin", "git@example.com:team/shop.git")
    assert Ledger(again.repository).find(TOTAL)
