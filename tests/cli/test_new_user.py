"""What a new user meets first: the tour, the help, completion, and an 80-column terminal."""

import io
import os
import re
import shlex
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest
import typer

from librarian.cli.application import application
from librarian.cli.help import examples
from librarian.cli.output import printing
from tests.harness import COMMAND, Project

ROOT = Path(__file__).parents[2]
COMMANDS = typer.main.get_command(application())


@pytest.mark.system
def test_each_command_of_the_tour_prints_what_the_tour_says(tmp_path):
    tour = (ROOT / "docs/guides/tour.md").read_text()
    making = re.search(r"scripts/run python (.*) /tmp/tour\n", tour)[1].split()
    subprocess.run([sys.executable, *making, tmp_path], cwd=ROOT, check=True, capture_output=True)
    shop = Project(tmp_path / "shop", tmp_path / "home")
    lines = [line for block in re.findall(r"```sh\n(.*?)```", tour, re.S) for line in block.splitlines()]
    assert len(lines) > 15
    for line in lines:
        program, *arguments = shlex.split(line, comments=True)
        if program != "librarian":
            subprocess.run([program, *arguments], cwd=shop.root, check=True, capture_output=True)
            continue
        outcome = shop.run(*arguments)
        assert (outcome.status, line.rpartition(" # ")[2] in outcome.out) == (int("BLOCK" in line), True), line


@pytest.mark.system
def test_the_tours_shop_is_made_despite_signed_commits_and_never_overwritten(tmp_path):
    (tmp_path / "gitconfig").write_text("[commit]\ngpgsign = true\n[gpg]\nprogram = false\n")
    env = os.environ | {"GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig")}
    making = [sys.executable, "-m", "tests.service_repository", tmp_path]
    subprocess.run(making, cwd=ROOT, env=env, check=True, capture_output=True)
    (tmp_path / "shop/README.md").write_text("Mine")

    again = subprocess.run(making, cwd=ROOT, env=env, capture_output=True, text=True)
    advice = f"error: {tmp_path / 'shop'} already exists. Go on with it, or delete it to start again.\n"
    assert (again.returncode, again.stderr, (tmp_path / "shop/README.md").read_text()) == (2, advice, "Mine")


def test_a_report_written_into_the_repository_is_not_taken_for_its_code(project):
    test = "from a import one\ndef test_one(): one()\n"
    page = "<!doctype html>\n<title>Shelves · Librarian</title>\n"
    project.commit({"a.py": "def one(): pass\n", "test_a.py": test, "shelves.html": page})
    project.json("refresh")
    written = Path(project.json("report")["results"][0]["file"])

    assert written.parent == project.root
    assert project.json("search", "treemap")["results"] == []
    skipped = project.json("sql", "SELECT path, skipped FROM files WHERE skipped IS NOT NULL")["results"]
    assert skipped == [{"path": written.name, "skipped": "Librarian's report"}]
    checked = project.json("check")
    assert (checked["verdict"], checked["tests"], checked["unchecked"]) == ("proceed", [], [])


def test_a_heading_that_search_finds_is_shown_as_written(service):
    assert re.search(r"CHANGELOG\.md:3 +heading +1\.0\.0", service.run("search", "1.0.0").out)


def test_an_unknown_option_is_named_in_a_sentence_of_its_own(project):
    assert project.run("--colour").err == "error: No such option: --colour. See: librarian --help\n"


def test_every_command_is_in_one_group_with_examples_that_parse():
    listed = [(name, lines) for group in examples().values() for name, lines in group.items()]
    assert sorted(name for name, _ in listed) == sorted(COMMANDS.commands)
    for line in (line for _, lines in listed for line in lines):
        command, words = COMMANDS, shlex.split(line.partition(" < ")[0])
        while words and words[0] in getattr(command, "commands", {}):
            command = command.commands[words.pop(0)]
        command.make_context(line, words)


def test_help_fits_80_columns_and_shows_examples(project, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    pages = {name: project.run(name, "--help").out for name in COMMANDS.commands}
    assert all(f"Examples:\n  librarian {name}" in page for name, page in pages.items())
    assert "Before you merge:\n  impact" in project.run().out
    assert [line for page in (project.run().out, *pages.values()) for line in page.split("\n") if len(line) > 80] == []


@pytest.mark.parametrize(("typed", "offered"), [("map ris", "risk"), ("status --repo sh", "shop")])
def test_the_shell_completes_maps_and_repositories(service, typed, offered):
    words = {"_LIBRARIAN_COMPLETE": "complete_bash", "COMP_WORDS": f"librarian {typed}"}
    env = os.environ | service.env | words | {"COMP_CWORD": str(len(typed.split()))}
    assert subprocess.check_output(COMMAND, env=env, text=True).split() == [offered]


def in_a_terminal(rows, monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: True
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("NO_COLOR", "1")
    with redirect_stdout(screen), printing() as out:
        out.table(rows)
    return screen.getvalue().splitlines()


def test_a_wide_table_wraps_its_last_column_or_becomes_paragraphs(monkeypatch):
    why = "changed with it in nine of twenty commits; " * 2
    wrapped = in_a_terminal([{"place": "src/app.py:12", "why": why}], monkeypatch)
    assert (len(wrapped), " ".join(wrapped[1:]).split()) == (3, ["src/app.py:12", *why.split()])

    row = {"subject": "src/" + "long/" * 8 + "app.py", "owner": "Author One " * 3, "score": 4.5, "empty": None}
    assert in_a_terminal([row], monkeypatch) == [row["subject"], f"  owner: {row['owner']}; score: 4.5"]
    assert max(map(len, wrapped)) <= 80
