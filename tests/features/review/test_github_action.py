"""Runs the shell steps of action.yml as a runner would. The install step needs a registry, so this Python stands in."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.harness import Project

ROOT = Path(__file__).parents[3]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"] if "run" in step}


def test_the_guide_gives_what_the_action_needs_and_no_script_holds_an_expression():
    page = (ROOT / "docs/guides/review-a-change.md").read_text()
    workflow = yaml.safe_load(re.findall(r"```yaml\n(.*?)```", page, re.S)[0])
    assert workflow["permissions"] == {"contents": "read", "security-events": "write", "actions": "read"}
    checkout, action = workflow["jobs"]["check"]["steps"]
    assert checkout["with"]["fetch-depth"] == 0
    assert set(action["with"]) <= set(ACTION["inputs"])
    assert not any("${{" in step["run"] for step in STEPS.values())


@pytest.mark.system
def test_the_action_reports_a_half_done_rename_and_then_fails(tmp_path):
    project = Project.create(tmp_path / "project", tmp_path / "home")
    start = project.commit({"prices.py": "def net():\n    return 1\n", "cart.py": "from prices import net\n"})
    branch = "it's$(false)"
    project.git("update-ref", f"refs/remotes/origin/{branch}", start)
    project.commit({"prices.py": "def gross():\n    return 1\n"})
    (tmp_path / "librarian-venv").symlink_to(sys.prefix)
    runner = {
        "RUNNER_TEMP": tmp_path,
        "GITHUB_OUTPUT": tmp_path / "output",
        "GITHUB_STEP_SUMMARY": tmp_path / "summary",
    }

    def run(step, **values):
        assert set(values) == set(STEPS[step]["env"])
        env = os.environ | runner | values | {"GITHUB_BASE_REF": branch}
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS[step]["run"]]
        return subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True)

    done = run("check", BASE="", FAIL_ON="block")
    assert done.returncode == 0, done.stderr
    outputs = dict(line.split("=", 1) for line in (tmp_path / "output").read_text().splitlines())
    assert outputs["verdict"] == "block"
    assert "- `cart.py:1`: Imports net" in (tmp_path / "summary").read_text()
    first = json.loads(Path(outputs["sarif-file"]).read_text())["runs"][0]["results"][0]
    assert (first["level"], first["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]) == (
        "error",
        "cart.py",
    )
    assert [run("verdict", STATUS=status, VERDICT="").returncode for status in (outputs["status"], "0", "")] == [
        1,
        0,
        0,
    ]
    assert run("check", BASE="--help", FAIL_ON="block").returncode == 2
