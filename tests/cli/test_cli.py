"""The commands, as a user or a script meets them."""

import csv
import io
import json
import os
import subprocess
import sys

import duckdb
import pytest

from tests.harness import Project

FILES = {
    "pyproject.toml": '[project]\nname = "shop"\n',
    "src/shop/cart.py": '''
        """The shopping cart."""

        import flask


        class Cart:
            """=SUM(A1) is not a formula here."""

            def add(self, item):
                return item
        ''',
    "src/shop/__main__.py": "print(1)\n",
    "web/list.ts": "export class List {\n  add(item: string) {}\n}\n",
    "tests/test_cart.py": "def test_add(): pass\n",
    "tools/Build.hs": "main = 1\n",
    "logo.png": b"\0",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cli")
    project = Project.create(folder / "shop", folder / "home")
    project.commit(FILES)
    project.refresh()
    with project.kept_open():
        yield project


@pytest.mark.parametrize("command", [["search", "cart"], ["show", "Cart"], ["map"], ["sql", "FROM files"], ["status"]])
def test_every_query_gives_the_same_reply(shop, command):
    reply = shop.json(*command)
    assert (reply["schema"], reply["repo"], reply["root"]) == (1, "shop", str(shop.root))
    assert reply["commit"] == shop.git("rev-parse", "HEAD")
    assert reply["truncated"] == (reply["total"] > len(reply["results"]) > 0)
    assert {"confidence", "defeaters", "gaps", "next"} <= reply.keys()


@pytest.mark.parametrize(
    "target",
    ["Cart.add", "shop.cart.Cart.add", "src/shop/cart.py::Cart.add", "src/shop/cart.py:10", "cart.py:9", "cart.add"],
)
def test_a_target_can_be_given_in_any_form(shop, target):
    (row,) = shop.results("show", target)
    assert (row["id"], row["line"], row["end_line"]) == ("src/shop/cart.py::Cart.add", 9, 10)


def test_an_ambiguous_name_is_answered_for_each_definition_and_narrowed_by_path(shop):
    assert [row["path"] for row in shop.results("show", "add")] == ["src/shop/cart.py", "web/list.ts"]
    assert [row["path"] for row in shop.results("show", "add", "--path", "*.ts")] == ["web/list.ts"]


def test_a_query_works_from_a_subfolder_and_from_outside(shop):
    assert "10          return item" in shop.at(shop.root / "src").run("show", "shop/cart.py").out
    reply = shop.at(shop.root.parent).json("search", "Cart", "--repo", "shop")
    assert reply["next"][0] == "librarian show src/shop/cart.py::Cart --repo shop"


def test_a_large_number_is_printed_in_full(shop):
    assert shop.run("sql", "SELECT 12345678.9::DOUBLE AS n").out.split() == ["n", "12345678.9"]


def test_a_cut_list_says_so(shop):
    assert "2 of 7\n" in shop.run("sql", "SELECT path FROM files", "--limit", "2").out


def test_the_identity_map_says_what_each_entity_is(shop):
    (row,) = shop.results("map", "identity", "Cart.add")
    assert (row["kind"], row["language"], row["role"], row["frameworks"]) == ("method", "python", "source", ["Flask"])
    assert row["parser"].startswith("tree-sitter-python")
    assert row["evidence"] == [{"kind": "span", "path": "src/shop/cart.py", "line": 9, "end_line": 10}]
    assert row["confidence"] == {"kind": "deterministic", "value": 1}


def test_the_structure_map_rolls_sizes_up(shop):
    rows = {row["subject"]: row for row in shop.results("map", "structure")}
    assert (rows["."]["kind"], rows["."]["files"]) == ("package", 7)
    assert (rows["src"]["files"], rows["src"]["lines"], rows["src"]["languages"]) == (2, 11, ["python"])
    assert (rows["src/shop"]["parent"], rows["src/shop"]["entry_points"]) == ("src", ["src/shop/__main__.py"])


def test_the_language_coverage_map_admits_what_is_not_parsed(shop):
    rows = {row["subject"]: row for row in shop.results("map", "language_coverage")}
    assert (rows["python"]["depth"], rows["python"]["files"], rows["python"]["defeaters"]) == ("resolved", 3, [])
    assert (rows["haskell"]["depth"], rows["haskell"]["defeaters"][0]["kind"]) == ("text", "coverage_gap")
    assert rows["text"]["skip_reasons"] == ["binary"]


def test_each_export_format_holds_the_same_rows(shop, tmp_path):
    lines = [json.loads(line) for line in shop.run("export", "entities").out.splitlines()]
    cells = list(csv.DictReader(io.StringIO(shop.run("export", "entities", "--format", "csv").out)))
    shop.run("export", "entities", "--format", "parquet", "--out", tmp_path / "out.parquet")
    stored = duckdb.connect().read_parquet(str(tmp_path / "out.parquet")).select("id").fetchall()

    assert [row["id"] for row in lines] == [row["id"] for row in cells] == [row[0] for row in stored]
    assert next(row["doc"] for row in lines if row["name"] == "Cart") == "=SUM(A1) is not a formula here."
    assert next(row["doc"] for row in cells if row["name"] == "Cart") == "'=SUM(A1) is not a formula here."


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["index", "no/such/folder"], "no/such/folder does not exist"),
        (["index", "pyproject.toml"], "is a file"),
        (["search", "  "], "The query is empty"),
        (["search", "-"], "The query is empty"),
        (["search", "x", "--limit", "0"], "--limit"),
        (["search", "x", "--language", "cobol"], "The languages are: haskell"),
        (["search", "x", "--repo", "shpo"], "Did you mean shop?"),
        (["status", "--repo", "~nobody-here"], "neither a registered repository nor a path"),
        (["index", "x" * 300], "does not exist"),
        (["index", "git+https://me:zebrafish@example.com/a"], "git+https://me:REDACTED@example.com/a does not exist"),
        (["show", "Cart", "--path", "[z-a]"], "--path has a pattern that cannot be read"),
        (["show", "cart.py" + ":1" * 3000], "Nothing named"),
        (["show", "."], ". is a folder"),
        (["show", "Carts"], "Did you mean Cart"),
        (["show", "cart.py:99"], "has no line 99"),
        (["map", "identiy"], "Did you mean identity?"),
        (["export", 'files"; --'], "There is no table"),
        (["sql", "SELEC 1"], "syntax error"),
        (["sql", "SELECT nope FROM files"], "nope"),
        (["sql", "DROP TABLE files"], "exactly one SELECT"),
        (["sql", "SELECT 1; SELECT 2"], "exactly one SELECT"),
        (["sql", "COPY files TO 'out.csv'"], "exactly one SELECT"),
        (["sql", "FROM read_text('pyproject.toml')"], "Permission Error"),
        (["note", "Cart", "Cart.add", "Two targets"], "unexpected extra argument"),
        (["serch"], "No such command"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(shop, command, message):
    outcome = shop.run(*command)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err


@pytest.mark.parametrize(
    ("variable", "value", "query"),
    [
        ("SQL_SECONDS", "1", "SELECT sum(hash(range)) FROM range(1000000000000)"),
        ("SQL_MEMORY_MB", "600", "SELECT range(150000000)"),
    ],
)
def test_a_query_beyond_its_limit_is_stopped(shop, variable, value, query):
    limited = shop.at(shop.root)
    limited.env[f"LIBRARIAN_LIMITS__{variable}"] = value
    outcome = limited.run("sql", query)
    assert outcome.status == 2
    assert f"limits.{variable.lower()}" in outcome.err


def test_a_bare_repository_with_nothing_on_its_default_branch_says_so(project, tmp_path):
    project.git("init", "-q", "--bare", str(tmp_path / "bare.git"))
    outcome = project.run("index", tmp_path / "bare.git")
    assert outcome.status == 2
    assert "cannot be fetched: its default branch has no commit" in outcome.err


def test_an_unindexed_repository_gets_status_3(project):
    outcome = project.run("search", "anything")
    assert outcome.status == 3
    assert outcome.err == f"error: {project.root} is not indexed. Run: librarian index {project.root}\n"


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("project/librarian.toml", "[roles", "librarian.toml is not valid TOML"),
        (
            "project/librarian.toml",
            "[roles]\ntests = []",
            "unknown key roles.tests. The nearest valid one is roles.test",
        ),
        ("project/librarian.toml", '[roles]\ntest = "a"', "roles.test is wrong. Input should be a list"),
        ("project/librarian.toml", '[vectors]\nurl = "x"', "unknown key vectors.url"),
        ("project/librarian.toml", "a = " + "[" * 5000, "librarian.toml is n"),
        ("home/config.toml", "[vectors]\nenabeld = true", "The nearest valid one is vectors.enabled"),
        ("home/config.toml", "a = " + "9" * 5000, "config.toml is not valid TOML"),
        ("home/config.toml", "[nightly]\nhour = 24", "config.toml: nightly.hour is wrong"),
    ],
    ids=lambda value: value[:30],
)
def test_broken_settings_are_named_with_status_2(project, tmp_path, file, text, message):
    project.at(tmp_path).write({file: text})
    for command in ("refresh", "index"):
        outcome = project.run(command)
        assert outcome.status == 2
        assert message in outcome.err.splitlines()[-1]


def test_a_wrong_variable_is_named(project):
    project.env["LIBRARIAN_VECTORS__ENABLED"] = "perhaps"
    assert "LIBRARIAN_VECTORS__ENABLED: vectors.enabled is wrong" in project.run("refresh").err


def test_a_query_imports_no_heavy_library(shop):
    program = """
import sys
from librarian.cli.main import run
for command in ("search cart", "show Cart", "map structure", "status", "export files", "sql VALUES(1)", "refresh"):
    assert run(command.split()) == 0, command
print(*{name.partition(".")[0] for name in sys.modules})
"""
    env = os.environ | shop.env
    done = subprocess.run([sys.executable, "-c", program], cwd=shop.root, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    loaded = set(done.stdout.splitlines()[-1].split())
    assert "duckdb" in loaded
    assert not loaded & {"dagster", "pandas", "anthropic", "qdrant_client", "pyarrow", "git", "networkx", "torch"}


def test_a_command_loads_only_its_own_feature(shop):
    program = (
        "import sys; from librarian.cli.main import run; run(['callers', 'Cart', '--depth=1']); print(*sys.modules)"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", program], cwd=shop.root, env=os.environ | shop.env, text=True
    )
    loaded = [name.split(".") for name in printed.splitlines()[-1].split()]
    assert {name[2] for name in loaded if name[:2] == ["librarian", "features"] and name[2:]} == {"code"}
    assert {name[3] for name in loaded if name[:3] == ["librarian", "cli", "commands"] and name[3:]} == {"callers"}


def test_a_reader_that_stops_early_causes_no_error(shop):
    export = shop.start("export", "entities")
    export.stdout.close()
    assert (export.stderr.read(), export.wait()) == ("", 0)
