"""Derived files that are damaged, and a home that cannot be written."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from librarian.features.search.embeddings import embed
from librarian.store.cache import Cache, pack
from librarian.store.database import part_file
from librarian.store.snapshots import open_snapshot
from tests.harness import COMMAND

FILES = {"garage.py": 'def repair_automobile():\n    """Mends a broken vehicle."""\n'}
_BLOCK, _HEADERS = 262_144, 12_288  # Of a DuckDB file.


def overwrite(file, at, data=b"\xff" * 8):
    with open(file, "r+b") as opened:
        opened.seek(at)
        opened.write(data)


def test_refresh_repairs_a_text_index_that_opens_and_has_wrong_bytes(project, commit_and_index):
    folder = commit_and_index(project, FILES).repository.folder
    (postings,) = folder.glob("snapshots/*/text/chunks/*.idx")
    sound = postings.read_bytes()
    overwrite(postings, 0)
    project.refresh()
    (postings,) = folder.glob("snapshots/*/text/chunks/*.idx")
    assert postings.read_bytes() == sound
    assert project.results("search", "broken vehicle")[0]["path"] == "garage.py"
    assert project.refresh()["results"] == []


def test_damage_that_shows_only_in_a_search_is_named_with_its_remedy(project, commit_and_index):
    (terms,) = commit_and_index(project, FILES).repository.folder.glob("snapshots/*/text/chunks/*.term")
    overwrite(terms, 0, b"\xff" * (terms.stat().st_size // 2))
    outcome = project.run("search", "broken vehicle")
    assert (outcome.status, "run: librarian refresh" in outcome.err) == (4, True)


def test_refresh_repairs_a_block_of_the_database_that_a_query_found_damaged(project, commit_and_index):
    with open_snapshot(commit_and_index(project, FILES).repository) as snapshot:
        database = part_file(snapshot.folder, snapshot.manifest.tables["contents"].partition(".")[0])
    (block,) = project.column(
        "SELECT DISTINCT block_id FROM pragma_storage_info('contents') WHERE column_name = 'text' AND block_id >= 0"
    )
    overwrite(database, _HEADERS + block * _BLOCK + 100)
    outcome = project.run("show", "repair_automobile")
    assert (outcome.status, "run: librarian refresh" in outcome.err) == (4, True)
    project.refresh()
    assert "broken vehicle" in project.results("show", "repair_automobile")[0]["source"]


def test_a_build_makes_again_what_is_damaged_in_the_cache(project, commit_and_index):
    repository = commit_and_index(project, FILES).repository
    with closing(sqlite3.connect(repository.cache_file)) as cache, cache:
        cache.execute("UPDATE cache SET value = substr(value, 1, length(value) - 9)")
    shutil.rmtree(repository.folder)
    assert project.refresh()["work"]["parsed"] == 1
    shutil.rmtree(repository.folder)
    assert project.refresh()["work"]["parsed"] == 0


@settings(max_examples=60)
@given(st.floats(0, 1), st.binary(min_size=1, max_size=64))
def test_a_damaged_cache_gives_the_right_value_or_none_and_takes_new_ones(tmp_path_factory, place, damage):
    file = tmp_path_factory.mktemp("cache") / "cache.sqlite"
    values = {str(number): random.Random(number).randbytes(number * 20) for number in range(50)}
    with closing(Cache(file)) as cache:
        cache.put("parsed", [("slot " + key, key, pack(value)) for key, value in values.items()])
    overwrite(file, int(place * file.stat().st_size), damage)
    with closing(Cache(file)) as cache:
        assert dict(cache.get_many("parsed", list(values))).items() <= values.items()
        for _ in range(2):  # The first may find the damage.
            cache.put("parsed", [("a.py", "new", pack(1))])
        assert cache.get("parsed", "new") in (1, None)


def test_a_read_only_home_answers_from_text_and_says_why(project, model_folder):
    as_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.getuid() == 0 else []
    if as_user and not shutil.which("setpriv"):
        pytest.skip("Root can write anywhere, and setpriv is not on PATH")
    project.use_vectors(model_folder)
    project.commit(FILES)
    project.refresh()
    embed(project.repository, True, print)
    project.refresh()

    def ask(*arguments):
        command, env = [*as_user, *COMMAND, *arguments, "--json"], os.environ | project.env
        return subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True)

    subprocess.run(["chmod", "-R", "a-w", project.home], check=True)
    try:
        asked = [ask(command, "broken vehicle") for command in ("search", "context", "ask")]
        asked += [
            ask("show", "garage.py"),
            ask("status"),
            ask("repos"),
            ask("sql", "FROM files"),
            ask("impact", "--diff"),
        ]
        project.write({"more.py": "x = 1\n"})
        refused = ask("refresh")
    finally:
        subprocess.run(["chmod", "-R", "u+w", project.home], check=True)
    assert [each.stderr for each in asked if each.returncode] == []
    found = json.loads(asked[0].stdout)
    assert found["results"][0]["path"] == "garage.py"
    assert [gap["action"] for gap in found["gaps"] if "read-only" in gap["missing"]] == ["Make LIBRARIAN_HOME writable"]
    assert (refused.returncode, "Permission denied" in refused.stderr) == (4, True)
