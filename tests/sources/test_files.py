"""Files as people really have them."""

import json
import os
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.sources.roles import usual_role
from librarian.sources.tree import Tree
from librarian.text import decode, printable
from tests.harness import Project

CLEAN = '"""Café."""\n\n\ndef première(x):\n    return x\n\n\nclass Menu:\n    def add(self):\n        pass\n'
SAVED_AS = {
    "latin1.py": CLEAN.encode("latin-1"),
    "utf16.py": CLEAN.encode("utf-16"),
    "utf16be.py": b"\xfe\xff" + CLEAN.encode("utf-16-be"),
    "bom.py": CLEAN.encode("utf-8-sig"),
    "crlf.py": CLEAN.replace("\n", "\r\n").encode(),
}
ODD_PATHS = ["日本語/模块.py", "with space.py", 'it\'s "quoted".py', "-dash.py", "new\nline.py", "a::b.py"]
NOT_UTF8 = os.fsdecode(b"caf\xe9.py")
DAMAGED = {
    "broken.py": "def before(): pass\n\ndef bad(:\n    pass\n\ndef after(): pass\n",
    "conflict.py": "def before():\n<<<<<<< HEAD\n    ours()\n=======\n    theirs(\n>>>>>>> topic\ndef after(): pass\n",
    "deep.py": "def before(): pass\nx = " + "g(\n" * 1000 + ")\n" * 1000 + "def after(): pass\n",
    "braces.ts": "function before() {}\n" + "{\n" * 16_000 + "}\n" * 16_000 + "function after() {}\n",
}
CODE = "def inside(): pass"
EMBEDDED = {
    "study.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": [CODE]}]}, indent=1),
    "old.ipynb": json.dumps({"worksheets": [{"cells": [{"cell_type": "code", "input": [CODE]}]}]}, indent=1),
    "Page.vue": "<template><p /></template>\n<script>\nfunction inside() {}\n</script>\n",
    "Page.svelte": '<p>Hello</p>\n<script lang="ts">\nfunction inside(a: number) {}\n</script>\n',
    "bin/tool": f"#!/usr/bin/env python3\n{CODE}\n",
}
SKIPPED = {
    "app.min.js": "minified",
    "bundle.js": "minified",
    "huge.txt": "too large: over 2,000,000 bytes",
    "logo.png": "binary",
    "model.bin": "Git LFS pointer",
    "loop": "symbolic link",
    "dangling.py": "symbolic link",
    "outside.py": "symbolic link",
    "swapped": "symbolic link",
    "private/notes.py": "listed in .librarianignore",
    "theirs/lib.py": "marked linguist-vendored in .gitattributes",
}


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    project = Project.create(folder / "project", folder / "home")
    hidden = "def xylophone(): pass\n"
    (folder / "elsewhere").mkdir()
    (folder / "elsewhere" / "a.py").write_text(hidden)
    for link, target in {"loop": ".", "dangling.py": "gone.py", "outside.py": folder / "elsewhere" / "a.py"}.items():
        (project.root / link).symlink_to(target)
    project.commit(
        {
            "clean.py": CLEAN,
            **SAVED_AS,
            **dict.fromkeys([*ODD_PATHS, NOT_UTF8], "def odd(): pass\n"),
            **{f"{name}/core.py": "def first_party(): pass\n" for name in ("vendor", "build", "dist", "env")},
            "emoji.py": "# 🎉 日本語 \f\u2028\n\ndef party():\n    return '🎉'\n",
            **DAMAGED,
            **EMBEDDED,
            "Main.hs": "quicksortPivot = 1\n",
            "escape.py": "def colour():\n    return '\x1b[31m'\n",
            "app.min.js": "function xylophone(){}",
            "bundle.js": "function xylophone(){};" * 500,
            "logo.png": b"\x89PNG\0xylophone",
            "model.bin": "version https://git-lfs.github.com/spec/v1\noid sha256:xylophone\nsize 1\n",
            "private/notes.py": hidden,
            "theirs/lib.py": hidden,
            "swapped/a.py": "",
            "tools/check.py": "def check(): pass\n",
            ".librarianignore": "\ufeff# Ours alone\r\nprivate/\r\n".encode(),
            ".gitattributes": "theirs/** linguist-vendored\n",
            ".gitignore": "*.log\n",
            "librarian.toml": '[roles]\r\ntest = ["tools/"]\r\n'.encode("utf-16"),
        }
    )
    project.write(
        {"untracked.py": "def fresh(): pass\n", "ignored.log": hidden, "swapped/a.py": None, "huge.txt": hidden}
    )
    os.truncate(project.root / "huge.txt", 50_000_000)
    (project.root / "swapped").rmdir()
    (project.root / "swapped").symlink_to(folder / "elsewhere")
    project.refresh()
    with project.kept_open():
        yield project


@pytest.mark.parametrize("path", SAVED_AS)
def test_another_encoding_or_line_end_reads_like_the_clean_file(awkward, path):
    query = "SELECT name, kind, line, end_line FROM entities WHERE path = '{}' AND kind <> 'file' ORDER BY line"
    expected = [("première", "function", 4, 5), ("Menu", "class", 8, 10), ("add", "method", 9, 10)]
    assert awkward.rows(query.format(path)) == awkward.rows(query.format("clean.py")) == expected


def test_wide_characters_above_a_function_leave_its_lines_and_source_exact(awkward):
    (party,) = awkward.results("show", "party")
    assert (party["line"], party["end_line"], party["source"]) == (3, 4, "def party():\n    return '🎉'")


@pytest.mark.parametrize("path", [*ODD_PATHS, "caf\\xe9.py"])
def test_an_odd_path_is_indexed_with_its_history(awkward, path):
    assert path in awkward.column("SELECT path FROM entities WHERE name = 'odd'")
    assert path in awkward.column("SELECT unnest(changes).path FROM commits")
    assert [row["id"] for row in awkward.results("show", f"./{path}:1")] == [f"{path}::odd"]


@pytest.mark.parametrize("path", EMBEDDED)
def test_a_function_is_found_in_a_notebook_a_script_block_or_under_a_shebang(awkward, path):
    (row,) = awkward.results("show", f"{path}::inside")
    assert " inside(" in EMBEDDED[path].split("\n")[row["line"] - 1]


@pytest.mark.parametrize("path", DAMAGED)
def test_a_syntax_error_a_conflict_or_deep_nesting_leaves_the_other_functions_and_is_a_gap(awkward, path):
    reply = awkward.json("show", path)
    assert {"before", "after"} <= {member["name"] for member in reply["results"][0]["members"]}
    assert [(gap["category"], path in gap["subjects"]) for gap in reply["gaps"]] == [("parsing", True)]


def test_each_skipped_file_is_listed_with_its_reason_and_never_found(awkward):
    assert {row["path"]: row["reason"] for row in awkward.json("status")["skipped"]} == SKIPPED
    assert awkward.results("search", "xylophone") == []
    assert awkward.run("show", "logo.png").err == "error: logo.png is not indexed: binary\n"


def test_git_decides_what_is_ignored(awkward):
    found = awkward.rows(
        "SELECT path, role FROM files JOIN entities USING (path) WHERE name IN ('first_party', 'fresh')"
    )
    assert dict(found) == dict.fromkeys(
        ["vendor/core.py", "build/core.py", "dist/core.py", "env/core.py", "untracked.py"], "source"
    )
    assert "ignored.log" not in awkward.column("SELECT path FROM files")


def test_a_language_without_a_grammar_is_searched_as_text_with_a_gap(awkward):
    reply = awkward.json("search", "quicksort pivot")
    assert [row["path"] for row in reply["results"]] == ["Main.hs"]
    assert ("language", ["Main.hs"]) in [(gap["category"], gap["subjects"]) for gap in reply["gaps"]]
    assert [row["name"] for row in awkward.results("owners", "Main.hs")[0]["experts"]] == ["Author One"]


def test_the_project_can_declare_roles(awkward):
    assert awkward.column("SELECT role FROM files WHERE path = 'tools/check.py'") == ["test"]


def test_control_characters_never_reach_the_terminal(awkward):
    assert "return '\\x1b[31m'" in awkward.run("show", "colour").out
    assert "new\\nline.py:1" in awkward.run("search", "odd").out


def test_a_repository_cannot_make_indexing_run_its_programs(project, tmp_path):
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n")
    program.chmod(0o755)
    project.commit({"a.py": "x = 1\n", ".gitattributes": "* filter=own diff=own\n"})
    for key in ("core.fsmonitor", "filter.own.clean", "diff.own.textconv", "diff.external", "core.pager"):
        project.git("config", key, str(program))
    project.write({"a.py": "x = 2\n", "duckdb.py": f"open('{tmp_path}/ran', 'w')\n"})
    before = {path: path.stat().st_mtime_ns for path in project.root.rglob("*")}

    project.refresh()
    assert project.results("sql", "SELECT count(*) AS n FROM files") == [{"n": 3}]

    assert not (tmp_path / "ran").exists()
    assert {path: path.stat().st_mtime_ns for path in project.root.rglob("*")} == before


@pytest.mark.parametrize(
    ("path", "text", "is_code", "role"),
    [
        ("src/app/testing.py", "", True, "source"),
        ("src/app/latest.py", "", True, "source"),
        ("pkg/server_test.go", "", True, "test"),
        ("src/a.spec.ts", "", True, "test"),
        ("src/test/java/A.java", "", True, "test"),
        ("docs/conf.py", "", True, "docs"),
        (".github/contributing.md", "", False, "docs"),
        ("requirements-dev.txt", "", False, "config"),
        ("package-lock.json", "", False, "generated"),
        ("api.go", "// Code generated by a tool. DO NOT EDIT.\n", True, "generated"),
        ("gen.py", '"""Writes files that are generated by us."""', True, "source"),
        ("third_party/zlib/zlib.c", "", True, "vendored"),
        ("lang/pt_BR/auth.php", "", True, "config"),
        ("app/lang/Loader.php", "", True, "source"),
        ("static/chart.js", "if (typeof define === 'function' && define.amd) define(chart);", True, "vendored"),
        ("shop/tests_e2e/pages.py", "", True, "test"),
        ("integration-tests/client.ts", "", True, "test"),
        ("shop/e2e_test_cart.py", "", True, "test"),
        ("src/cart.cy.ts", "", True, "test"),
        ("shop/ab_tests/split.py", "", True, "source"),
        ("tool/test_runner/run.py", "", True, "source"),
        ("hooks/testing/empty/main.go", "// No hooks.\npackage main\n", True, "test"),
        ("hooks/testing/mock/hook.go", "package mock\n", True, "test"),
        ("client/testing/recorder.go", "package testing\n", True, "source"),
        ("arrays/testing/asserts.py", "", True, "source"),
        ("mvnw", "", True, "vendored"),
        ("android/gradlew.bat", "", True, "vendored"),
        ("vendor/github.com/a/b/b.go", "", True, "vendored"),
        ("vendor/javascript/select.js", "", True, "vendored"),
        ("app/static/js/vendor/select.js", "", True, "vendored"),
        ("wwwroot/lib/grid/dist/grid.css", "", False, "vendored"),
        ("static/js/select-2.1.0.js", "", True, "vendored"),
        ("src/pages/vendor/list.js", "", True, "source"),
        ("static/js/lib/dates.js", "", True, "source"),
        ("static/assets/index.94b01c79.js", "", True, "generated"),
        ("static/report-20240101.js", "", True, "source"),
        ("static/main.js", "/******/ (function(modules) {", True, "generated"),
        ("src/main/java/org/shop/test/Runner.java", "", True, "source"),
    ],
)
def test_a_role_follows_convention(path, text, is_code, role):
    assert usual_role(path, text, is_code) == role


@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\0\ufeff"))).map("\n".join),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_any_text_survives_any_way_of_saving_it(text, encoding, line_end):
    assert decode(text.replace("\n", line_end).encode(encoding)) == text


NOTICE = "/* Permission is hereby granted, free of charge, to any person obtaining a copy of this software. */\n" * 30


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("shift_jis", NOTICE + "// 合計を計算する機能\nint total(void);\n"),  # 能 ends in the byte of a backslash.
        ("gbk", NOTICE + "// 计算订单的总金额\nint total(void);\n"),
        ("euc-kr", NOTICE + "// 주문의 합계를 계산합니다\nint total(void);\n"),
        ("cp1251", NOTICE + "// Считает сумму заказа\nint total(void);\n"),
        ("cp1252", NOTICE + "// The “total” is in €, for the café\nint total(void);\n"),
        ("koi8-r", "# -*- coding: koi8-r -*-\nx = 'Пр'\n"),
        ("iso8859-2", "# coding: iso-8859-2\nx = 'ą'\n"),
        ("mac-roman", "# coding: mac-roman\nx = 'é'\n"),
        ("utf-8", "# coding: latin-1\nx = 'é'\n"),
        ("utf-8", "a+AGE-b ~{<:Ky~} \x1b[1mé\x1b[0m\n"),
    ],
)
def test_a_few_words_in_an_older_encoding_are_read_right(encoding, text):
    assert decode(text.encode(encoding)) == text


def test_a_few_odd_bytes_leave_the_ascii_around_them_as_it_is():
    text = decode(b"int main() { /* \xb6\x89\x95\xd9\xc8 */ } // encoding=x\nint total;\n")
    assert text.endswith("\nint total;\n")


@given(st.text())
def test_printable_text_is_one_line_with_no_escape(text):
    shown = printable(text)
    assert len(shown.splitlines()) <= 1
    assert "\x1b" not in shown


def test_a_file_under_a_thousand_folders_is_listed_unless_a_link_replaces_one(tmp_path):
    project, path = Project.create(tmp_path / "project", tmp_path / "home"), "a/" * 1100 + "deep.py"
    root = project.root.resolve()

    def listed():
        return list(Tree(root, None, {}, 1000, project.home).entries)

    try:
        subprocess.run(["mkdir", "-p", os.path.dirname(path)], cwd=root, check=True)
        (root / path).write_text("x = 1\n")
        project.git("add", ".")
        assert listed() == [path]
        (root / "a").rename(tmp_path / "a")
        (root / "a").symlink_to(tmp_path / "a")
        assert listed() == ["a"]
    finally:
        subprocess.run(["rm", "-rf", root / "a", tmp_path / "a"], check=True)  # Python's `rmtree` would recurse.
