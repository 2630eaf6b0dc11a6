"""Every table is a pure function of its sources. These tests cover any step that is added, without being edited."""

import os
import random
import shutil
from contextlib import contextmanager

import pytest

from librarian.engine import graph
from librarian.engine.build import Build
from librarian.engine.outline import loaded
from librarian.engine.refresh import refresh
from librarian.store.database import look_in, quoted
from tests.harness import Project
from tests.service_repository import create_service

ROUNDS = int(os.environ.get("PURITY_ROUNDS", "4"))  # Each is ten changes, five refreshes and three fresh builds.


def code_file(project, chance):
    paths = project.git("ls-files", "*.py", "*.ts", "*.go").split("\n")
    return chance.choice([path for path in paths if (project.root / path).exists()])


def edit(project, chance):
    """Drops a line, which may be a definition, an import or a brace; moves the rest; and renames one word."""
    path = code_file(project, chance)
    lines = (project.root / path).read_text().split("\n")
    del lines[chance.randrange(len(lines))]
    text = "\n".join(["", *lines])
    word = chance.choice([word for word in text.replace("(", " ").split() if word.isidentifier()] or ["x"])
    project.write({path: text.replace(word, f"{word}_2").encode()})


def rename(project, chance):
    path = project.root / code_file(project, chance)
    path.rename(path.with_stem(f"{path.stem}_moved"))


def delete(project, chance):
    project.write({code_file(project, chance): None})


def add(project, chance):
    path = project.root / code_file(project, chance)
    shutil.copy(path, path.with_stem(f"{path.stem}_copy"))


def commit(project, chance):
    edit(project, chance)
    project.commit(message="Fix a fault", author="Author Nine <nine@example.com>", date="2025-06-01T00:00:00Z")


def amend(project, chance):
    project.git("commit", "-q", "--all", "--amend", "--allow-empty", "-m", f"Reword {chance.random()}")


def switch(project, chance):
    project.git(
        "checkout", "-q", "--force", "-B", "elsewhere", chance.choice(project.git("rev-list", "-4", "--all").split())
    )


def reset(project, chance):
    project.git("reset", "-q", "--hard", "HEAD~")


def pull(project, chance):
    project.git("reset", "-q", "--hard")
    project.git("clean", "-qfd")
    project.git("merge", "-q", "--no-edit", "--no-ff", "-X", "ours", "-s", "ours", "main")


CHANGES = [edit, edit, rename, delete, add, commit, amend, switch, reset, pull]


def built_afresh(project, home):
    """With nothing of the first home but the ledger, and on another number of threads."""
    shutil.copytree(project.home, home, ignore=shutil.ignore_patterns("checkouts", "cache-*"))
    fresh = project.at(project.root)
    fresh.env["LIBRARIAN_HOME"] = str(home)
    refresh(fresh.repository, lambda _: None, threads=3)
    return fresh.tables()


@pytest.mark.system
@pytest.mark.parametrize("seed", range(ROUNDS))
def test_after_any_change_a_refresh_equals_a_fresh_build(tmp_path, seed):
    """Each seed gives another order of the changes, on other files and lines."""
    project, chance = create_service(tmp_path), random.Random(seed)
    project.refresh()
    for number, change in enumerate(chance.sample(CHANGES, len(CHANGES))):
        change(project, chance)
        if number % 2:
            project.refresh()
        if number % 4 != 1:  # What a refresh leaves wrong mostly stays wrong, and a fresh build is the slow part.
            continue
        refreshed, fresh = project.tables(), built_afresh(project, tmp_path / f"fresh-{number}")
        assert refreshed.keys() == fresh.keys() >= {name for name, step in graph.steps().items() if step.has_table}
        for table, rows in fresh.items():
            assert refreshed[table] == rows, f"{table} differs by change {number}, {change.__name__}"


def seen_through(name):
    """To read a view is to read its tables."""
    reads = graph.steps()[name].reads if graph.steps()[name].is_view else ()
    return set(reads).union(*map(seen_through, reads))


def test_a_step_reads_no_table_that_it_did_not_declare(service, tmp_path):
    project = Project(service.root, shutil.copytree(service.home, tmp_path / "home"))
    with Build(project.repository, lambda _: None) as build:
        db, steps = build.context.db, graph.steps()
        expected = {name: db.version(name) for name, step in steps.items() if step.has_table}
        for name, step in steps.items():
            allowed = set(step.reads).union(*map(seen_through, step.reads)) & expected.keys()
            with only_tables(db, allowed):
                if step.module:
                    loaded(step).function(build.context)
                else:
                    db.replace_with_query(name, step.sql)
                assert name not in expected or db.version(name) == expected[name], name


@contextmanager
def only_tables(db, allowed):
    """The views and macros of the snapshot stay in sight, but a view finds no table that is hidden."""
    places = dict(db.places)
    tables = {name: places[name].schema for name in allowed if not places[name].view}
    db.connection.execute("DROP SCHEMA IF EXISTS memory.allowed CASCADE; CREATE SCHEMA memory.allowed")
    for name, schema in tables.items():
        db.connection.execute(f"CREATE VIEW memory.allowed.{quoted(name)} AS FROM {schema}.{quoted(name)}")
    look_in(db.connection, [], before=["work.data", "memory.allowed", *(f"{part}.main" for part in db.parts)])
    for name in places.keys() - allowed:
        del db.places[name]
    db.begin()
    yield
    db.rollback()
    db.places.update(places)
