"""Queries declare their tables. `tests/declared_reads.py` holds every query of the suite to its declaration."""

import re
from contextlib import closing

import pytest

from librarian import api
from librarian.engine import graph
from librarian.engine.gap_queries import gap_files, gaps_query
from librarian.engine.refresh import refresh
from librarian.engine.tiers import FIRST_STEPS
from librarian.engine.workers import WORTH_A_POOL
from librarian.features.code.calls import callees, callers
from librarian.features.code.references import references
from librarian.features.maps.maps import read_map
from librarian.features.search.answer import search
from librarian.features.search.catalog import catalog_of
from librarian.features.show.show import show
from librarian.repositories import checkouts
from librarian.repositories.declarations import tables_of
from librarian.repositories.opening import CatchUp, Reader
from librarian.store.home import Home
from librarian.store.snapshots import newest_manifest
from tests.declared_reads import closure, tables_in


@pytest.mark.parametrize(
    ("read", "undeclared"),
    [
        (lambda reading: reading.db.value("SELECT count(*) FROM files JOIN risk ON subject = path"), "risk"),
        (lambda reading: reading.db.rows("WITH risk AS (FROM risk) FROM risk"), "risk"),
        (lambda reading: reading.gaps(["releases"]), "head, releases"),
        (lambda reading: reading.reply([], step="risk"), "risk"),
        (lambda reading: catalog_of(reading).corpus("files"), "text_index"),
        (lambda reading: catalog_of(reading).corpus("messages"), "message_index"),
    ],
)
def test_the_suite_fails_a_read_that_is_not_declared(service, read, undeclared):
    with closing(Reader(service.repository, print, CatchUp.NEVER)) as reader, reader.reading(["files"]) as reading:
        assert reading.db.value("WITH risk AS (FROM contents) SELECT count(*) FROM risk")
        with pytest.raises(pytest.fail.Exception, match=f"reads {undeclared} without"):
            read(reading)


def test_the_common_queries_wait_for_no_map():
    maps = {name for name, step in graph.steps().items() if step.is_map}
    for tables in (tables_of(callers), tables_of(search), tables_of(show, "total", None, 1, False)):
        assert not closure(tables) & {*maps, "gaps"}
    assert "text_index" not in closure(tables_of(callers))
    assert closure(tables_of(read_map, "identity", None, 1)) & maps == {"identity"}


def test_a_first_build_publishes_just_what_the_early_queries_read():
    early = [tables_of(query) for query in (callers, callees, references, search)]
    assert closure(FIRST_STEPS) == closure(tables_of(show, "total", None, 1, False).union(*early))


def test_each_file_of_gaps_names_its_categories_and_tables(service):
    known = {category for file in gap_files() for category in file.categories}
    assert {category for step in graph.steps().values() for category in step.gaps} <= known
    for file in gap_files():
        assert tables_in(file.query) == set(file.reads)
        assert set(re.findall(r"SELECT\s+'(\w+)'", file.query)) <= set(file.categories)
    for category in known:
        found = service.rows(f"FROM ({gaps_query([category])}) WHERE category = '{category}' ORDER BY ALL")
        assert found == service.rows(f"FROM gaps WHERE category = '{category}' ORDER BY ALL")
    assert set(service.column("SELECT category FROM gaps")) <= known


def test_queries_answer_during_a_first_build_and_then_catch_up_in_their_own_tables(project):
    fillers = {f"notes/{number}.txt": f"Note {number}\n" for number in range(WORTH_A_POOL)}
    project.commit(fillers | {"shop.py": "def total(): pass\n\ndef checkout():\n    total()\n"})
    early = []

    def ask_once_searchable(line):
        if "can be searched now" in line:
            early.extend(project.json(command, "total") for command in ("callers", "callees", "references", "search"))
            early.append(api.open(project.root).show("total", facts=False).to_json())

    with project.environment():
        refresh(checkouts.register(Home.from_environment(), str(project.root)), ask_once_searchable, threads=1)
    assert [row["name"] for row in early[0]["results"]] == ["checkout"]
    for reply in early:
        [gap] = [gap for gap in reply["gaps"] if gap["category"] == "history"]
        assert gap["missing"].startswith("The history is still being read")

    project.write({"till.py": "from shop import total\n\ndef ring():\n    total()\n", "old.pl": "sub a {}\n"})
    assert [row["name"] for row in project.results("callers", "total", "--no-refresh")] == ["checkout"]
    after = project.json("callers", "total")
    assert ([row["name"] for row in after["results"]], after["defeaters"]) == (["checkout", "ring"], [])
    assert not newest_manifest(project.repository).steps.keys() & {"text_index", "structure", "gaps"}
    assert [gap["subjects"] for gap in project.json("callers", "old.pl")["gaps"]] == [["old.pl"]]
    assert project.run("impact", "--diff", "--no-refresh").status == 2
