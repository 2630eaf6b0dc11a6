"""A complete rename needs no review, and `impact` marks what surely breaks."""

FILES = {
    "app/__init__.py": "",
    "app/_maths.py": "def _half(n):\n    total = n / 2\n    return total\n",
    "app/_a.py": "from app._maths import _half\ndef _first(n):\n    return _half(n) + 1\n",
    "app/_b.py": "from app._a import _first\ndef _second():\n    return _first(2)\n",
    "uv.lock": "version = 1\n",
}


def test_a_rename_is_marked_before_it_is_made_while_half_done_and_passes_once_whole(project):
    project.commit(FILES)
    project.refresh()
    rows = project.results("impact", "_half")
    assert [(row["path"], row["breaks"]) for row in rows[:2]] == [("app/_a.py", "if_renamed"), ("app/_b.py", None)]
    assert "breaks if renamed" in project.run("impact", "_half").out
    assert project.results("impact", "app/_maths.py")[-1]["path"] == "uv.lock"

    renamed = {path: FILES[path].replace("_half", "_halved") for path in ("app/_maths.py", "app/_a.py")}
    project.write({"app/_maths.py": renamed["app/_maths.py"]})
    first = project.results("impact", "--diff")[0]
    assert (first["path"], first["breaks"]) == ("app/_a.py", "now")

    assert project.write(renamed).json("check")["verdict"] == "proceed"
    project.write({"app/_a.py": renamed["app/_a.py"].replace("+ 1", "+ 2")})
    assert "None found for _first" in project.run("check").out
