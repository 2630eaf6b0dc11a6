"""`librarian index` with a list of paths and URLs."""

import json

import pytest

from tests.harness import ONE_FUNCTION, Project


@pytest.fixture
def remote(project, tmp_path):
    project.commit(ONE_FUNCTION)
    made = Project.create(tmp_path / "remote", project.home)
    made.commit({"b.py": "def two(): pass\n"})
    return made


@pytest.mark.system
def test_a_list_of_paths_and_urls_is_built_each_once_and_a_bad_one_is_reported_last(project, remote):
    outcome = project.run("index", project.root, "absent", remote.root.as_uri(), ".", "--json")
    assert (outcome.status, outcome.err.splitlines()[-1]) == (2, "error: absent does not exist")
    assert [json.loads(line)["repo"] for line in outcome.out.splitlines()] == ["project", "remote"]
    assert project.results("search", "two", "--repo", "remote")[0]["id"] == "b.py::two"


def test_no_build_registers_all_that_it_can_and_builds_nothing(project, remote, tmp_path):
    places = [tmp_path / "absent", remote.root.as_uri(), (tmp_path / "unreachable").as_uri(), project.root]
    outcome = project.run("index", "--no-build", "--json", *places)
    assert (outcome.status, outcome.err.count("Not registered: ")) == (2, 2)
    rows = [(row["name"], row["state"], row["origin"]) for row in json.loads(outcome.out)["results"]]
    assert rows == [("project", "not indexed", None), ("remote", "not indexed", remote.root.as_uri())]
    assert [row["name"] for row in project.results("index", "--no-build")] == ["project"]


@pytest.mark.parametrize("flag", ["--complete", "--estimate"])
def test_no_build_refuses_what_needs_a_build(project, flag):
    outcome = project.run("index", "--no-build", flag)
    assert (outcome.status, f"{flag} needs a build" in outcome.err, project.results("repos")) == (2, True, [])


@pytest.mark.system
def test_a_build_is_finished_when_nobody_reads_its_progress(project):
    project.commit(ONE_FUNCTION)
    with project.start("index") as build:
        build.stderr.close()
    assert (build.returncode, [row["state"] for row in project.results("repos")]) == (0, ["indexed"])
