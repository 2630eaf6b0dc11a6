"""What a version with other masking rules let through is gone from the home after the next build."""

import os
import shutil
import sqlite3
import struct
import subprocess
import sys
import zlib
from contextlib import closing, suppress

import pytest

from librarian.shipped import PACKAGE, SQL, engine_version
from librarian.store.embedding_model import vector_space
from librarian.store.snapshots import open_snapshot
from tests.harness import COMMAND

SECRET = "zq8mkp9xw2lr7"
FILES = {
    "login.py": f'def login():\n    """Signs in with password={SECRET}"""\n    return 1\n',
    "kitchen.py": 'def bake_bread():\n    """Puts dough into an oven."""\n',
}
EMBED = """from librarian.repositories.checkouts import find; from librarian.store.home import Home
from librarian.features.search.embeddings import embed; embed(find(Home.from_environment(), "."), True, print)"""


def version_that_masks_nothing(folder):
    for source in (PACKAGE, SQL):
        shutil.copytree(source, folder / source.name)
    with open(folder / "librarian/sources/secrets/finding.py", "a") as rules:
        rules.write("\n\ndef find_secrets(text, path):\n    return []\n")

    def run(project, *arguments, program=COMMAND):
        env = os.environ | project.env | {"PYTHONPATH": str(folder)}
        subprocess.run([*program, *arguments], cwd=project.root, env=env, check=True, capture_output=True)

    return run


def holders(home, wanted):
    """The kinds of file that hold these bytes."""
    found = set()
    for file in filter(lambda path: path.is_file(), home.rglob("*")):
        data = [file.read_bytes()]
        if file.match("cache*.sqlite"):
            with closing(sqlite3.connect(file)) as cache:
                for (value,) in cache.execute("SELECT value FROM cache"):
                    with suppress(zlib.error):
                        data.append(zlib.decompress(value))
        if any(wanted in each for each in data):
            found.update(part for part in ("cache", "sides", "snapshots", "vectors") if f"/{part}" in str(file))
            found.add("any")
    return found


def test_nothing_that_older_rules_let_through_stays_and_other_vectors_do(project, model_folder, tmp_path):
    old = version_that_masks_nothing(tmp_path / "old")
    project.use_vectors(model_folder)
    project.commit(FILES, f"Sign in with password={SECRET}")
    project.git("worktree", "add", "-q", tmp_path / "linked")
    old(project, "refresh")
    old(project, program=[sys.executable, "-P", "-c", EMBED])
    old(project.at(tmp_path / "linked"), "refresh")
    project.write({"more.py": "def more(): pass\n"}).git("add", "more.py")
    old(project.write({"more.py": "def unstaged(): pass\n"}), "check", "--staged")
    space = vector_space(project.repository)
    texts = dict(project.rows("SELECT text_hash, text FROM embedding_texts"))
    leaked = {key for key, text in texts.items() if SECRET in text}
    with space.reading() as vectors:
        vector, before = struct.pack("4f", *vectors.get(leaked)[min(leaked)][:4]), vectors.hashes()
    assert holders(project.home, SECRET.encode()) == {"any", "cache", "sides", "snapshots"}
    assert holders(project.home, vector) == {"any", "vectors"}

    with open_snapshot(project.repository):  # As an idle server of the old version does.
        assert "REDACTED" in project.results("show", "login.py::login")[0]["source"]
    assert holders(project.home, SECRET.encode()) == holders(project.home, vector) == set()
    with space.reading() as vectors:
        assert before - leaked >= vectors.hashes() >= {key for key, text in texts.items() if "oven" in text} & before
    assert project.results("search", "preparing food")[0]["path"] == "kitchen.py"
    assert project.at(tmp_path / "linked").results("show", "bake_bread")


@pytest.mark.system
def test_what_an_old_server_builds_after_the_upgrade_goes_too(project, commit_and_index, tmp_path):
    commit_and_index(project, FILES)
    version_that_masks_nothing(tmp_path / "old")(project, "refresh")
    (marker,) = project.repository.family_folder.glob("purged-*")
    marker.rename(marker.with_name(f"purged-{engine_version()[:12]}"))  # A version before purging leaves it there.
    assert "cache" in holders(project.home, SECRET.encode())
    project.refresh()
    assert holders(project.home, SECRET.encode()) == set()
