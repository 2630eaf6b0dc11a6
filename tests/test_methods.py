import re
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.queries.methods import fitting_pack
from librarian.queries.methods.catalog import SECTIONS, packs
from librarian.queries.methods.commands import PURPOSES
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
    kinds = {file.stem for file in (SQL / "statements").glob("[!_]*.sql")}
    assert shown == kinds | {"notes"} | {f"{purpose}_commands" for purpose in PURPOSES}


def test_no_temporary_macro_hides_one_of_the_index():
    temporary = set(re.findall(r"EXISTS (\w+)\(", sql("statements/_wording")))
    assert temporary and not temporary & set(re.findall(r"MACRO (\w+)\(", sql("schema/_types")))


def test_every_fact_has_evidence_and_every_printed_command_runs(service):
    commands = set()
    asked = [(name, PRICE) for name in packs()] + [("onboard",), ("parallel-work", "worker")]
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


def test_commands_come_from_scripts_ci_and_pages_with_their_folders(project):
    workflow = """
        on: pull_request
        jobs:
          check:
            defaults: {run: {working-directory: api}}
            steps:
              - run: pip install pytest
              - run: pytest -q
    """
    project.commit(
        {
            "api/app.py": "def run(): pass\n",
            "web/package.json": '{"scripts": {"test": "vitest", "pretest": "true"}}',
            "web/pnpm-lock.yaml": "lockfileVersion: '9.0'\n",
            ".github/workflows/ci.yml": workflow,
            "CONTRIBUTING.md": "# Rules\n\n```\n$ make lint\n```\n",
        }
    )
    project.refresh()

    whole = project.json("method", "fix-bug")
    assert {"`pytest -q` in api, as CI does", "`pnpm run test` in web runs vitest", "`make lint`"} <= set(facts(whole))
    assert not any("pip install" in text or "pretest" in text for text in facts(whole))
    [in_ci] = [row for row in whole["results"] if "pytest -q" in row["text"]]
    assert in_ci["evidence"] == [{"kind": "span", "path": ".github/workflows/ci.yml", "line": 7, "end_line": 7}]
    assert not any("`pnpm" in text for text in facts(project.json("method", "fix-bug", "api")))

    gaps = {gap["missing"]: gap["action"] for gap in project.json("method", "migrate-data")["gaps"]}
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
