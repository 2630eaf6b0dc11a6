import re
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.features.methods.catalog import SECTIONS, fitting_pack, packs
from librarian.features.methods.commands import PURPOSES, commands_in_page
from librarian.shipped import SQL, sql

PRICE = "backend/shop/pricing.py::apply_discount"


def facts(reply):
    return [row["text"] for row in reply["results"] if row["origin"] != "method"]


def test_there_are_fourteen_packs_each_with_all_five_sections(service):
    assert len(service.results("method")) == 14
    for pack in packs().values():
        assert {item.section for item in pack.items} == set(SECTIONS), pack.name


def test_packs_show_every_kind_of_statement_and_no_other():
    shown = {kind for pack in packs().values() for item in pack.items for kind in item.show}
    kinds = {file.stem for file in (SQL / "queries/statements").glob("[!_]*.sql")}
    assert shown == kinds | {"notes"} | {f"{purpose}_commands" for purpose in PURPOSES}


def test_no_temporary_macro_hides_one_of_the_index():
    temporary = set(re.findall(r"EXISTS (\w+)\(", sql("queries/statements/_wording")))
    assert temporary and not temporary & set(re.findall(r"MACRO (\w+)\(", sql("schema/_types")))


def test_every_fact_has_evidence_and_every_printed_command_runs(service):
    commands = set()
    asked = [(name, PRICE) for name in packs()] + [("onboard",)]
    for arguments in asked:
        for row in service.results("method", *arguments):
            assert bool(row["evidence"]) == (row["origin"] != "method"), row
            commands.update(row["commands"])
    assert len(commands) > 20
    for command in sorted(commands):
        outcome = service.run(*shlex.split(command)[1:])
        assert outcome.status in (0, 1), (command, outcome.err)  # A gate may say no.


def test_a_pack_is_filled_with_the_targets_commands_tests_and_owners(service):
    text = service.run("method", "fix-bug", PRICE).out
    assert re.search(r"`make test`\s+\[Makefile:\d+\]", text)
    assert "[backend/tests/test_pricing.py:" in text
    assert "backend/shop/pricing.py: declared one@example.com" in text
    assert "npm" not in text


def test_a_package_is_a_target_for_an_upgrade(service):
    found = facts(service.json("method", "upgrade-dependency", "fastapi"))
    assert found[0].startswith("fastapi ") and "Imports fastapi" in found


def test_a_folder_gets_its_own_commands_first(service):
    rows = [row for row in service.results("method", "add-tests", "web") if row["text"].startswith("`")]
    assert [row["text"] for row in rows] == [
        "`npm run test` in web runs c8 node --test",
        "`npm test` in web, as CI does",
        "`make test`",
    ]
    assert rows[1]["evidence"] == [{"kind": "span", "path": ".github/workflows/ci.yml", "line": 12, "end_line": 12}]


def test_a_page_gives_the_commands_that_run_a_tool_and_not_those_that_fetch_it():
    page = "Run `make test` or `the tests`.\n```\npip install pytest\n$ pytest -q\ntests = 3\n```\n"
    found = [each for each in commands_in_page("api/README.md", page) if each.fit(PURPOSES["test"]) is not None]
    assert [(each.line, each.directory, each.place.line) for each in found] == [
        ("make test", "api", 1),
        ("pytest -q", "api", 4),
    ]


def test_what_a_pack_lacks_is_a_gap_that_says_how_to_supply_it(service):
    gaps = {gap["missing"]: gap["action"] for gap in service.json("method", "migrate-data", "worker")["gaps"]}
    assert gaps["No command was found that migrates the schema."] == "Add a make target or package script named migrate"
    assert "No table or model was found here." in gaps


def test_an_unknown_pack_or_target_is_refused_with_advice(service):
    outcome = service.run("method", "bug")
    assert (outcome.status, outcome.err) == (2, "error: There is no method bug. Did you mean fix-bug?\n")
    assert "Nothing named" in service.run("method", "review", "no_such_thing").err


@pytest.mark.parametrize(
    ("task", "name"),
    [
        ("KeyError when the cart is empty", "fix-bug"),
        ("Add a discount option", "add-feature"),
        ("add unit tests for the parser", "add-tests"),
        ("Add a column to orders", "migrate-data"),
        ("fix the slow export", "performance"),
        ("fix an SQL injection", "security-review"),
        ("do a security review", "security-review"),
        ("bump requests to 3.0", "upgrade-dependency"),
        ("rename the loader", "refactor"),
        ("review this pull request", "review"),
        ("cut a new release", "release"),
        ("production is down", "incident"),
        ("I am new here", "onboard"),
        ("split the billing service out", "change-architecture"),
        ("three tasks for several agents", "parallel-work"),
        ("session cookie signing", None),
        ("session cookie\nIt has a bug", None),
    ],
)
def test_a_task_finds_its_pack(task, name):
    assert fitting_pack(task) == name


@given(st.text())
def test_any_text_gives_a_pack_or_none(task):
    assert fitting_pack(task) in (None, *packs())
