import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from librarian.features.test_selection import changes, commands, ties
from librarian.features.test_selection.answer import select_tests
from librarian.features.test_selection.suites import Case, Suite
from librarian.repositories.reading import Reading
from librarian.store.snapshots import open_snapshot
from tests.features.test_selection.monorepo import OTHERS, PYTEST
from tests.harness import Project

STOCK = "tests/test_it's stock.py"
AUDIT = "def test_audit():\n    assert {} < 9\n"


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("selection")
    project = Project.create(folder / "project", folder / "home")
    project.commit(PYTEST | OTHERS)
    for number in range(3):
        project.commit({"api/shop/legal.py": f"YEAR = {number}\n", "api/tests/test_audit.py": AUDIT.format(number)})
    project.refresh()
    with project.kept_open():
        yield project


def selected(repo, *targets):
    return [row["id"] for row in repo.results("impact", "--tests", *targets, "--limit", "100")]


def select(repo, entities=(), files=()):
    with open_snapshot(repo.repository) as snapshot:
        return select_tests(Reading(repo.repository, snapshot), entities, files)


def run_printed(repo, target, runner):
    """Runs the line that a person would copy, in a real shell."""
    lines = repo.run("impact", "--tests", target).out.splitlines()
    [line] = [line.removeprefix("  Run: ") for line in lines if line.startswith("  Run: ") and runner in line]
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    env |= {
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTEST_ADDOPTS": "-p no:cacheprovider",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    done = subprocess.run(line, shell=True, cwd=repo.root, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_reading_calls_by_folder_selects_what_reading_them_all_does(repo, monkeypatch):
    ids = repo.column("SELECT id FROM entities WHERE name IN ('total', 'connect', 'count') ORDER BY id")
    whole = select(repo, ids)
    monkeypatch.setattr(ties, "_FEW_PARTS", 0)
    assert whole.tests and select(repo, ids) == whole


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        pytest.param("total", ["tests/test_prices.py::test_through_helper"], id="a helper, which is not listed"),
        pytest.param("logged.wrapper", ["tests/test_prices.py::test_through_helper"], id="a decorator"),
        pytest.param("rounded", ["tests/test_prices.py::test_callback"], id="a callback"),
        pytest.param("Fridge.count", [f"{STOCK}::test_dispatch"], id="dispatch"),
        pytest.param("Shelf.label", [f"{STOCK}::test_property"], id="a property"),
        pytest.param("Shelf.__len__", [f"{STOCK}::test_dispatch", f"{STOCK}::test_property"], id="a special method"),
        pytest.param("connect", [f"{STOCK}::test_chain"], id="a fixture of a renamed fixture"),
        pytest.param("replace", ["tests/slow/check_slow.py::test_override"], id="an overriding fixture"),
        pytest.param("seed", [f"{STOCK}::test_marked"], id="usefixtures"),
        pytest.param("reset", [f"tests/slow/check_slow.py::test_{n}" for n in ("override", "plain")], id="autouse"),
        pytest.param("warm", [f"{STOCK}::TestChild::test_inherited"], id="an inherited test"),
        pytest.param("prepare", [f"{STOCK}::TestChild::test_inherited"], id="setup_method"),
        pytest.param("start", ["tests.test_tool.Started.test_value"], id="setUp"),
        pytest.param("greet", ["tests.test_outside.Outside.test_program"], id="a program's main"),
        pytest.param("api/shop/legal.py", ["tests/test_audit.py::test_audit"], id="co-change"),
        pytest.param("api/shop/audit.py", ["tests/test_audit.py::test_audit"], id="the file's name"),
        pytest.param("read", ["tests/test_http.py::test_one"], id="a route's URL"),
        pytest.param("remove", ["tests/test_http.py::test_two"], id="a formatted URL and its method"),
        pytest.param("test_callback", ["tests/test_prices.py::test_callback"], id="the test itself"),
        pytest.param("api/shop/rates.csv", ["tests/test_prices.py::test_data"], id="a data file's reader"),
        pytest.param("Cart.open", ["shop.CartTest#counts", "shop.CartTest#other"], id="a JUnit annotation"),
        pytest.param("README.md", [], id="nothing for a document"),
        pytest.param(".github", [], id="nothing for CI settings"),
    ],
)
def test_tests_are_found_through(repo, target, expected):
    assert sorted(selected(repo, target)) == expected


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("Cost", [("worker", "go test -run '^(TestPrice)$' ./ship")]),
        ("worker/go.mod", [("worker", "go test ./ship")]),
        (
            "Cart.size",
            [("jvm", "mvn test -pl core -am -Dsurefire.failIfNoSpecifiedTests=false '-Dtest=shop.CartTest#counts'")],
        ),
        ("tip", [("droid", "./gradlew test --tests 'tips.TipTest.adds a tip'")]),
        ("grams", [("crate", "cargo test -- tests::weighs"), ("crate", "cargo test --tests")]),
        ("tax", [("legacy", r"npx jest '__tests__/\[id\] tax.js'")]),
        (
            "year",
            [("web", "npx vitest run src/dates.test.js"), ("web", r"npx playwright test 'e2e/pay \(1\).spec.js'")],
        ),
    ],
)
def test_each_project_has_its_folder_and_command(repo, target, expected):
    assert [
        (each["folder"], each["command"]) for each in repo.json("impact", "--tests", target)["projects"]
    ] == expected


def test_a_row_gives_its_chain_with_the_line_of_each_tie(repo):
    [row] = repo.results("impact", "--tests", "total")
    assert row["reason"] == "calls test_total, which calls total"
    assert [(each["path"], each["line"]) for each in row["evidence"]] == [
        ("api/tests/test_prices.py", 6),
        ("api/tests/helpers.py", 4),
    ]


def test_an_unknown_runner_gives_files_and_says_so(repo):
    reply = repo.json("impact", "--tests", "redeem")
    assert [(each["ids"], each["command"]) for each in reply["projects"]] == [(["gem/test/coupon_test.rb"], None)]
    assert "runner of these tests is not known" in reply["gaps"][0]["missing"]


def test_a_conftest_selects_its_folder_and_a_manifest_its_project(repo):
    assert {each.partition("::")[0] for each in selected(repo, "api/tests/slow/conftest.py")} == {
        "tests/slow/check_slow.py"
    }
    for target in ("api/pyproject.toml", "api/tests/conftest.py"):
        [project] = repo.json("impact", "--tests", target)["projects"]
        assert (project["folder"], project["selected"], project["known"]) == ("api", 13, 13)


@pytest.mark.parametrize("target", ["unused", "api/shop/orphan.bin"])
def test_with_no_known_user_it_widens_and_says_so(repo, target):
    reply = repo.json("impact", "--tests", target)
    assert [each["folder"] for each in reply["projects"]] == ["api"]
    assert all(row["widened"] for row in reply["results"])
    assert "widened" in reply["gaps"][0]["missing"]


def test_what_was_removed_selects_the_tests_that_still_name_it(repo):
    assert [row["id"] for row in select(repo, ["api/shop/gone.py::each_rounded"]).tests] == [
        "tests/test_prices.py::test_callback"
    ]
    assert select(repo, files=["api/tests/test_gone.py", "docs/gone.md"]).tests == []


def test_a_change_too_large_to_narrow_loses_no_test(repo, monkeypatch):
    narrow = select(repo, files=["api/shop/stock.py", "api/shop/prices.py"])
    monkeypatch.setattr(changes, "MOST_STEPS", 0)
    coarse = select(repo, files=["api/shop/stock.py", "api/shop/prices.py"])
    assert {row["id"] for row in narrow.tests} <= {row["id"] for row in coarse.tests}
    assert "too large" in coarse.gaps[-1].missing


def test_a_large_suite_that_is_nearly_all_selected_runs_whole(repo, monkeypatch):
    asked = [f"api/shop/stock.py::{name}" for name in ("Shelf", "connect", "reset", "seed", "warm")]
    asked += ["api/shop/prices.py::total", "api/shop/prices.py::rounded", "api/shop/prices.py::rates"]
    assert len(select(repo, asked).tests) == 10
    monkeypatch.setattr(changes, "LARGE_SUITE", 13)
    assert [row["widened"] for row in select(repo, asked).tests] == [False] * 10 + [True] * 3


def test_limit_cuts_the_rows_but_never_the_command(repo):
    whole, cut = (repo.json("impact", "--tests", "api/shop/stock.py", "--limit", n) for n in (100, 1))
    assert (len(cut["results"]), cut["truncated"], cut["projects"]) == (1, True, whole["projects"])


def test_imported_coverage_leads(service):
    [row, *_] = service.results("impact", "--tests", "backend/shop/pricing.py")
    assert row["reason"] == "ran order_total, by cobertura.xml"
    assert row["evidence"][0]["kind"] == "record"


def test_pytest_and_unittest_accept_the_printed_commands(repo):
    assert " 1 passed" in run_printed(repo, "prepare", "pytest")
    assert "Ran 1 test" in run_printed(repo, "start", "unittest")


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_node_accepts_the_printed_command(repo):
    assert "pass 1" in run_printed(repo, "cents", "node --test")


@pytest.mark.skipif(not shutil.which("go"), reason="needs go")
def test_go_accepts_the_printed_command(repo):
    output = run_printed(repo, "Cost", "go test")
    assert output.startswith("ok") and "no tests to run" not in output


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.lists(st.text("a -'$", min_size=1, max_size=3), min_size=1, max_size=3), st.booleans()), min_size=1
    )
)
def test_a_command_stays_short_and_runs_every_selected_test(tests):
    suite, every = Suite("", "pytest", ("pytest",)), []
    for number, (folders, _) in enumerate(tests):
        path = "/".join(folders) + ".py"
        every.append(Case(suite, f"{path}::test_{number}", path, path, 1, "", "", ""))
    chosen = [case for case, (_, is_chosen) in zip(every, tests, strict=True) if is_chosen] or every
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(commands, "LONGEST", 40)
        command = commands.command_for(suite, chosen, every)
    given_ids = [word.removeprefix("./") for word in shlex.split(command.line)[1:]]
    ran = [c for c in every if not given_ids or any(f"{c.id}/".startswith((f"{w}/", f"{w}::")) for w in given_ids)]
    assert set(chosen) <= set(ran)
    assert command.runs == len(ran)
    assert len(" ".join(given_ids)) <= 40
    assert not any(word.startswith("-") for word in shlex.split(command.line))
