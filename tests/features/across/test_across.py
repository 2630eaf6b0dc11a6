"""`search --all` and `sql --all`, over small real repositories that share one home."""

import json
import os
import resource
import shutil
import subprocess
from dataclasses import replace

import duckdb
import pytest
from mcp import Client

from librarian import api
from librarian.features.search import reranking
from librarian.features.tables.tables_read import needs_of
from librarian.mcp import open_repositories, server
from librarian.repositories import checkouts
from librarian.store import registry
from librarian.store.home import Home
from librarian.store.snapshots import open_snapshot
from tests.harness import COMMAND, Project

SIGNING = {
    "pyproject.toml": '[project]\nversion = "2.0"\nname = "Acme_Signing"\n',
    "signer.py": '''
        class Signer:
            """Signs a token with a secret key, and verifies the signature."""

            def sign(self, token):
                return token

        def rotate_keys(secret_keys):
            """Retires the oldest secret key."""

        def main():
            import hmac
        ''',
    "js/package.json": '{\n"name": "@acme/sign",\n"version": "1.1.0"\n}',
    "site/package.json": '{"name": "site", "private": true}',
    "tool/package.json": '{"name": "tool", "private": true}',
    "examples/package.json": '{"name": "example"}',
    "tests/package.json": '{"name": "left-pad"}',
    "own/package.json": '{"name": "shared"}',
    "go/go.mod": "module example.com/sign/v3\n",
    "rs/Cargo.toml": '[package]\nname = "acme_sign"\n',
    "rb/sign.gemspec": "Gem::Specification.new 'acme-sign', '1.0' do |s|\nend\n",
    "jvm/pom.xml": "<project>\n<groupId>acme</groupId>\n<artifactId>sign</artifactId>\n</project>",
}
NPM = {"@acme/sign": "^1", "site": "1", "tool": "acme/tool#v1", "example": "1", "left-pad": "1", "shared": "1"}
SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = [\n  "acme.signing>=2",\n  "acme_sign",\n]\n',
    "cart.py": '''
        def total(prices):
            """Adds up the prices in the cart. Each key is a product."""

        def main(): pass
        ''',
    "tests/test_cart.py": "import pytest\nclass Signer: pass\n",
    "web/cart.ts": "export function showCart() {}\n",
    "web/package.json": json.dumps({"dependencies": NPM}),
    "shared/package.json": '{"name": "shared"}',
    "go.mod": "module example.com/shop\nrequire example.com/sign/v2 v2.1.0\n",
    "Cargo.toml": '[package]\nname = "shop"\n[dev-dependencies]\nacme-sign = "1"\n',
    "Gemfile": "gem 'acme-sign'\n",
    "pom.xml": "<project><groupId>acme</groupId><artifactId>shop</artifactId><dependencies><dependency>"
    "<groupId>acme</groupId><artifactId>sign</artifactId></dependency></dependencies></project>",
}


@pytest.fixture(scope="module")
def outside(made_once):
    """A folder in no repository. Its home has `shop` and `signing`: only read them."""

    def make(folder):
        for name, files, message in (("shop", SHOP, "Start TICKET77"), ("signing", SIGNING, "Start")):
            project = Project.create(folder / name, folder / "it's home")
            project.commit(files, message)
            project.refresh()

    folder = made_once("across", make)
    return Project(folder, folder / "it's home")


@pytest.fixture
def own(outside, tmp_path):
    """With a home that a test may change."""
    shutil.copytree(outside.home, tmp_path / "home")
    return Project(tmp_path, tmp_path / "home")


def copy_of_shop(project, name, **changes):
    """Registers the shop's index again. Its files are linked, so replace them and never write into them."""
    with registry.editing(Home(project.home)) as known:
        known[name] = replace(known["shop"], name=name, **{"family": name} | changes)
    shutil.copytree(known["shop"].folder, known[name].folder, copy_function=os.link)
    return known[name]


def rewrite(file, text):
    file.unlink()
    file.write_text(text)


def alter_manifest(repository, **changes):
    [file] = repository.folder.glob("snapshots/*/manifest.json")
    rewrite(file, json.dumps(json.loads(file.read_text()) | changes))


def found(project, *words):
    return [(row["repo"], row.get("id", row["path"])) for row in project.results("search", "--all", *words)]


def selected(project, query):
    return [tuple(row.values()) for row in project.results("sql", "--all", query)]


def test_a_definition_comes_before_another_repositorys_namesake_and_has_a_place_to_open(outside):
    out = outside.at(outside.root / "shop").run("search", "--all", "Signer").out
    places = [line.split()[1:3] for line in out.splitlines()[1:3]]
    assert places == [["signing", f"{outside.root}/signing/signer.py:1"], ["shop", "tests/test_cart.py:2"]]
    assert out.endswith("Next: librarian show signer.py::Signer --repo signing\n")


@pytest.mark.parametrize("name", ["showcart", "`cart.showCart()`"])
def test_an_exact_name_is_found_in_any_spelling_that_one_repository_would_take(outside, name):
    [first] = outside.results("search", "--all", name, "--limit", 1, "--explain")
    assert (first["id"], next(iter(first["signals"]))) == ("web/cart.ts::showCart", "exact_name")


def test_an_unrelated_repositorys_best_hit_scores_far_less_and_each_keeps_its_own_order(outside):
    query = "retire the oldest secret key"
    rows = outside.results("search", "--all", query, "--limit", 100)
    best = {row["repo"]: row["score"] for row in reversed(rows)}
    assert rows[0]["id"] == "signer.py::rotate_keys"
    assert 0 < best["shop"] < best["signing"] / 4
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)
    alone = outside.results("search", query, "--repo", "signing", "--limit", 100)
    assert [row["id"] for row in rows if row["repo"] == "signing"] == [row["id"] for row in alone]
    first = outside.json("search", "--all", query, "--limit", 1)
    assert (first["results"], first["truncated"], first["repositories"]) == (rows[:1], True, 2)


def test_what_only_a_commit_message_says_is_found_and_nonsense_is_not(outside):
    assert {repo for repo, _ in found(outside, "TICKET77")} == {"shop"}
    assert found(outside, "zzyzx") == []


def test_filters_hold_in_each_repository(outside):
    assert found(outside, "Signer", "--role", "test") == [("shop", "tests/test_cart.py::Signer")]
    assert found(outside, "cart", "--language", "TypeScript", "--by", "file") == [("shop", "web/cart.ts")]
    assert found(outside, "main", "--path", "signer.py")[0] == ("signing", "signer.py::main")
    assert found(outside, "zzyzx", "--language", "typescript") == []


def test_reranking_compares_the_hits_of_all_repositories(own, monkeypatch):
    monkeypatch.setattr(reranking, "_scores", lambda _, __, passages: [float("cart.py" in each) for each in passages])
    rows = own.results("search", "--all", "main", "--rerank", "--explain")
    assert [(row["repo"], "cross_encoder" in row["signals"]) for row in rows[:2]] == [
        ("shop", True),
        ("signing", False),
    ]


def test_meaning_finds_the_repository_when_no_word_does_and_the_query_is_embedded_once(own, model_folder, monkeypatch):
    from librarian.features.search import embeddings
    from librarian.store.embedding_model import Embedder

    own.use_vectors(model_folder)
    for name in ("shop", "signing"):
        with own.environment():
            embeddings.embed(checkouts.find(Home.from_environment(), name), False, print)
    texts, embed = [], Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda self, text, tokens: texts.append(text) or embed(self, text, tokens))
    assert found(own, "cryptographic authentication")[0][0] == "signing"
    assert texts == ["cryptographic authentication"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["search", "cart", "--repo", "shop"], "--all or --repo"),
        (["search", "cart", "--language", "cobol"], "No file in any repository is in cobol"),
        (["sql", "FROM files", "--repo", "shop"], "--all or --repo"),
        (["sql", "DROP TABLE files"], "exactly one SELECT"),
        (["sql", "FROM read_text('shop/cart.py')"], "Permission Error"),
        (["sql", "SELECT languag FROM files"], '"language"'),
        (["sql", "FROM query_table('fil' || 'es')"], "must be written out"),
    ],
)
def test_bad_input_is_refused_with_its_cause(outside, arguments, said):
    outcome = outside.run(*arguments, "--all")
    assert outcome.status == 2
    assert said in outcome.err


def test_with_nothing_registered_it_says_to_index(project):
    assert [project.run(command, "--all", "SELECT 1").status for command in ("search", "sql")] == [3, 3]


def test_sql_keeps_its_memory_limit(outside):
    limited = outside.at(outside.root)
    limited.env["LIBRARIAN_LIMITS__SQL_MEMORY_MB"] = "600"
    assert "needs over 600 MB" in limited.run("sql", "--all", "SELECT range(150000000) FROM files").err


def test_a_table_is_the_union_of_each_repositorys_own_and_all_are_listed(outside):
    each = [
        (name, *row) for name in ("shop", "signing") for row in outside.at(outside.root / name).rows("FROM imports")
    ]
    listed = "SELECT count(*) FROM (SHOW TABLES) WHERE name IN ('calls', 'repo_dependencies')"
    assert selected(outside, f"SELECT *, ({listed}) FROM IMPORTS") == [(*row, 2) for row in each]
    assert len(each) == 2


@pytest.mark.parametrize(
    ("query", "tables", "takes_every_column"),
    [
        ("SELECT count(*) AS calls FROM Files WHERE path = 'commits'", {"files"}, False),
        ("SELECT path FROM files, unnest([1]) WHERE path IN (SELECT path FROM calls)", {"files", "calls"}, False),
        ("SELECT to_json(f) FROM files f", {"files"}, True),
        ("SELECT COLUMNS('r.*') FROM files", {"files"}, True),
        ("SELECT #2 FROM files", {"files"}, True),
        ("SELECT b FROM files f(a, b)", {"files"}, True),
        ("SELECT 1 FROM files NATURAL JOIN entities", {"files", "entities"}, True),
        ("SELECT 1 FROM query_table('files')", {"files"}, True),
        ("SUMMARIZE files", {"files"}, True),
        ("DESCRIBE files", set(), False),
    ],
)
def test_only_what_a_query_can_read_is_copied(query, tables, takes_every_column):
    needs = needs_of(duckdb.connect(), query)
    assert needs.tables.keys() & {"files", "calls", "commits", "entities"} == tables
    assert all(needs.has(table, "path") and needs.has(table, "role") == takes_every_column for table in tables)


def test_dependencies_match_within_an_ecosystem_and_only_what_is_published(outside):
    columns = "repo, publisher, package, scope, path, line, publisher_path, publisher_line"
    assert selected(outside, f"SELECT {columns} FROM repo_dependencies") == [
        ("shop", "signing", "@acme/sign", "runtime", "web/package.json", 1, "js/package.json", 2),
        ("shop", "signing", "acme-sign", "dev", "Cargo.toml", 4, "rs/Cargo.toml", 2),
        ("shop", "signing", "acme-sign", "runtime", "Gemfile", 1, "rb/sign.gemspec", 1),
        ("shop", "signing", "acme.signing", "runtime", "pyproject.toml", 4, "pyproject.toml", 3),
        ("shop", "signing", "acme:sign", "runtime", "pom.xml", 1, "jvm/pom.xml", 3),
        ("shop", "signing", "example.com/sign/v2", "runtime", "go.mod", 2, "go/go.mod", 1),
        ("shop", "signing", "tool", "runtime", "web/package.json", 1, "tool/package.json", 1),
    ]


@pytest.mark.parametrize("command", [["search", "main"], ["sql", "SELECT DISTINCT repo FROM files"]])
def test_a_repository_that_cannot_answer_is_a_gap_with_an_action_and_is_not_built(own, command):
    for name in ("old-1", "old-2"):
        alter_manifest(copy_of_shop(own, name), code="other")
    alter_manifest(copy_of_shop(own, "newer"), format=999)
    copy_of_shop(own, "gone", root=own.root / "gone")
    shutil.rmtree((unbuilt := copy_of_shop(own, "unbuilt")).folder)
    with open_snapshot(copy_of_shop(own, "damaged")) as snapshot:
        rewrite(next(snapshot.folder.glob("*.duckdb")), "Not a database. " * 1000)
    reply = own.json(*command, "--all")
    assert {row["repo"] for row in reply["results"]} == {"shop", "signing"}
    assert {tuple(gap["repos"]): gap["action"] for gap in reply["gaps"] if gap["category"] == "repositories"} == {
        ("old-1", "old-2"): "librarian refresh --repo NAME",
        ("newer",): "Upgrade Librarian",
        ("gone",): "librarian repos remove gone",
        ("unbuilt",): "librarian refresh --repo unbuilt",
        ("damaged",): "librarian refresh --repo damaged",
    }
    assert reply["repositories"] == 2
    assert not unbuilt.folder.exists()


def test_one_worktree_answers_and_doubts_name_their_repository(own):
    shop = registry.registered(Home(own.home))["shop"]
    branch = own.at(shutil.copytree(shop.root, own.root / "branch")).write({"cart.py": "def total(): pass\n"})
    copy_of_shop(own, "branch", family=shop.family, root=branch.root, worktree="branch")
    reply = own.json("search", "--all", "total")
    assert ({row["repo"] for row in reply["results"]}, reply["defeaters"]) == ({"shop"}, [])
    assert [gap["repos"] for gap in reply["gaps"] if gap["category"] == "worktrees"] == [["branch"]]
    assert "doubt: branch: cart.py: Modified" in branch.run("search", "--all", "total").err
    reply = branch.json("sql", "--all", "SELECT repo, path FROM entities WHERE name = 'total'")
    assert reply["results"] == [{"repo": "branch", "path": "cart.py"}]
    assert ("branch", "cart.py") in {(each["repo"], each["subject"]) for each in reply["defeaters"]}


def test_more_repositories_than_open_files_all_answer(own):
    names = [copy_of_shop(own, f"shop-{number}").name for number in range(20)]
    names.append(copy_of_shop(own, "x'); DROP TABLE files; --").name)
    query = "SELECT repo FROM entities WHERE name = 'total'"
    fewer_checks = "from librarian.features.across import repository_set; repository_set.MOST_CHECKED = 1"
    done = subprocess.run(
        [*COMMAND[:-1], f"{fewer_checks}; {COMMAND[-1]}", "sql", "--all", "--json", query],
        env=os.environ | own.env,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20)),
    )
    reply = json.loads(done.stdout)
    assert sorted(row["repo"] for row in reply["results"]) == sorted(["shop", *names])
    [unchecked] = reply["gaps"]
    assert (unchecked["category"], len(unchecked["repos"])) == ("freshness", 22)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.mark.anyio
async def test_python_and_mcp_give_the_commands_answers(outside, monkeypatch):
    query = "SELECT DISTINCT repo, publisher FROM repo_dependencies"
    monkeypatch.chdir(outside.root)
    with outside.environment():
        assert api.search_all("Signer", by="file").to_json() == outside.json(
            "search", "--all", "Signer", "--by", "file"
        )
        async with Client(server.create(open_repositories.OpenRepositories(Home.from_environment(), None))) as client:
            hits = await client.call_tool("find", {"query": "Signer", "repo": "*"})
            rows = await client.call_tool("query", {"sql": query, "repo": "*"})
    assert "signing  signer.py:1  Signer" in hits.content[0].text
    assert hits.structured_content["next"] == ['read(target="signer.py::Signer", repo="signing")']
    assert rows.structured_content["results"] == [{"repo": "shop", "publisher": "signing"}]
    assert rows.structured_content["summary"] == "1 row in 2 repositories."
