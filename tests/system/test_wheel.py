"""What users install is a wheel, away from any checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[2]


def test_the_wheel_holds_all_that_the_commands_need(project, tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    project.commit({"a.py": "def shipped(): pass\n"})
    program = """
import sys
from librarian.cli.main import run
assert run(["index"]) == run(["search", "shipped"]) == run(["report"]) == run(["method", "onboard"]) == run([]) == 0
print(*(sys.modules[name].__file__ for name in ("librarian", "librarian_assets", "librarian_resources")))
"""
    env = os.environ | project.env | {"PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run([sys.executable, "-c", program], cwd=project.root, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "site/librarian/py.typed").exists()
    assert "a.py:1" in done.stdout
    assert done.stdout.splitlines()[-1].count(str(tmp_path / "site")) == 3
