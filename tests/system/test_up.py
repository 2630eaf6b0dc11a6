"""The real `librarian up`."""

import asyncio
import json
import socket
import subprocess
import time
import urllib.request

import dagster as dg

from librarian_assets.instance.home import open_instance
from tests.harness import ONE_FUNCTION, Project
from tests.mcp.test_mcp import call, over_stdio

PATIENCE_SECONDS = 240  # Only a broken deployment waits this long.


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(1)


def processes():
    listing = subprocess.check_output(["ps", "-axo", "pid=,ppid=,pgid=,state="], text=True)
    return [tuple(map(int, row[:3])) for row in map(str.split, listing.splitlines()) if not row[3].startswith("Z")]


def family(ancestor):
    """Its descendants, and whatever shares a process group with one of them."""
    found, running = {ancestor}, processes()
    while new := {pid for pid, parent, group in running if found & {parent, group}} - found:
        found |= new
    return found


def start_up(project):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = project.root.with_name("up.log")
    with open(log, "w") as file:  # A pipe that nobody reads would fill, and block it.
        up = project.start("up", "--port", port, stderr=file)
    eventually(lambda: up.poll() is not None or f"Serving on http://127.0.0.1:{port}" in log.read_text())
    assert up.poll() is None, log.read_text()
    return up, port, log


def assert_all_end(started):
    assert len(started) > 3
    eventually(lambda: not any(started & {pid, group} for pid, _, group in processes()))


async def find_the_edit(server):
    while not (reply := await call(server, "find", query="edited"))["results"]:
        assert "c.py" in str(reply["defeaters"])
        await asyncio.sleep(0.5)
    assert reply["results"][0]["id"] == "c.py::edited"


async def share_with_two_servers(project):
    """They and the sensors race to take in an edit. One that finds another building says what it has not seen."""
    async with over_stdio(project) as first, over_stdio(project) as second:
        project.write({"c.py": "def edited(): pass\n"})
        await asyncio.wait_for(asyncio.gather(*map(find_the_edit, (first, second))), PATIENCE_SECONDS)


def test_a_commit_is_found_unasked_servers_share_the_index_and_stopping_leaves_nothing(
    project, tmp_path, commit_and_index
):
    other = Project.create(tmp_path / "other", project.home)
    for each in (project, other):
        commit_and_index(each, ONE_FUNCTION)
    up, port, log = start_up(project)
    try:
        query = json.dumps({"query": "{ assetNodes { assetKey { path } } }"}).encode()
        request = urllib.request.Request(
            f"http://127.0.0.1:{port}/graphql", query, {"content-type": "application/json"}
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            assert {"assetKey": {"path": ["entities"]}} in json.load(answer)["data"]["assetNodes"]
        assert "already running" in project.start("up", "--port", port + 1).communicate()[1]

        project.commit({"b.py": "def brand_new(): pass\n"})
        search = ("search", "brand_new", "--no-refresh")
        eventually(lambda: [row["name"] for row in project.results(*search)][:1] == ["brand_new"])
        with open_instance(project.repository.home) as instance:
            runs = [(run.tags["dagster/partition"], run.tags["dagster/sensor_name"]) for run in instance.get_runs()]
            assert runs == [("project", "new_commits")]
            asyncio.run(share_with_two_servers(project))
            assert not instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE]))
    finally:
        started = family(up.pid)
        up.terminate()
        up.communicate()
    assert (up.returncode, "DEBUG" in log.read_text()) == (0, False)
    assert_all_end(started)


def test_killing_it_leaves_nothing_either(project):
    up, _, _ = start_up(project)
    started = family(up.pid)
    up.kill()
    up.communicate()
    assert_all_end(started)


def test_a_port_in_use_is_bad_input(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = project.run("up", "--port", taken.getsockname()[1])
    assert (outcome.status, "Address already in use" in outcome.err) == (2, True)
