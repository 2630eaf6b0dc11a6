"""One change to one repository, which removes, renames and moves names in every language that is resolved."""

import pytest

from tests.harness import Project

# A folder, the file that defines `old_name`, and a file that uses it on the line that ends in the word USE.
LANGUAGES = {
    "python": ("lib.py", "def old_name():\n    return 1\n", "use.py", "import lib\n\nlib.old_name()  # USE\n"),
    "typescript": (
        "lib.ts",
        "export function old_name() { return 1 }\n",
        "use.ts",
        "import * as lib from './lib'\nlib.old_name() // USE\n",
    ),
    "javascript": (
        "lib.js",
        "function old_name() { return 1 }\nmodule.exports = { old_name }\n",
        "use.js",
        "const lib = require('./lib')\nlib.old_name() // USE\n",
    ),
    "go": (
        "lib.go",
        "package p\n\nfunc old_name() int { return 1 }\n",
        "use.go",
        "package p\n\nvar x = old_name() // USE\n",
    ),
    "java": (
        "Lib.java",
        "package p;\nclass Lib { static int old_name() { return 1; } }\n",
        "Use.java",
        "package p;\nclass Use { int f() { return Lib.old_name(); } } // USE\n",
    ),
    "kotlin": ("Lib.kt", "package k\nfun old_name(): Int = 1\n", "Use.kt", "package k\nfun f() = old_name() // USE\n"),
    "csharp": (
        "Lib.cs",
        "namespace N { class Lib { public static int old_name() { return 1; } } }\n",
        "Use.cs",
        "namespace N { class Use { int F() { return Lib.old_name(); } } } // USE\n",
    ),
    "rust": (
        "src/util.rs",
        "pub fn old_name() -> i32 { 1 }\n",
        "src/lib.rs",
        "mod util;\nfn f() -> i32 { util::old_name() } // USE\n",
    ),
    "c": (
        "lib.c",
        "int old_name(void) { return 1; }\n",
        "use.c",
        "int old_name(void);\nint f(void) { return old_name(); } // USE\n",
    ),
    "cpp": (
        "lib.hpp",
        "namespace n { inline int old_name() { return 1; } }\n",
        "use.cpp",
        '#include "lib.hpp"\nint g() { return n::old_name(); } // USE\n',
    ),
    "ruby": ("lib.rb", "class Lib\n  def self.old_name\n    1\n  end\nend\n", "use.rb", "Lib.old_name # USE\n"),
    "php": (
        "lib.php",
        "<?php\nnamespace A;\nfunction old_name() { return 1; }\n",
        "use.php",
        "<?php\nnamespace A;\nold_name(); // USE\n",
    ),
}
BODY = "    total = sum(items) * 2\n    return total + len(items)\n"
BEFORE = {
    "rust/Cargo.toml": '[package]\nname = "r"\n',
    "go/go.mod": "module example.com/p\n",
    "go/compat.go": "package p\n\nfunc min(a, b int) int { return a }\n\nfunc Shifted() int { return min(1, 2) }\n",
    "go/stays.go": "package p\n\nvar y = min(3, Shifted())\n\nfunc all(each ...any) {}\n",
    "go/any.go": "package p\n\ntype any = interface{}\n",
    "pkg/__init__.py": "from .core import exported, dropped\n",
    "pkg/core.py": (
        "def exported():\n    pass\n\ndef dropped():\n    pass\n\n"
        f"def moved(items):\n{BODY}\ndef escape(x):\n    pass\n\ndef gone():\n    pass\n"
    ),
    "pkg/shim.py": "def lazy():\n    pass\n",
    "pkg/old_home.py": "def housed():\n    return 'one'\n\nHOUSE = 2\n",
    "pkg/shapes.py": (
        "class Shape:\n    def area(self):\n        return 0\n\n"
        "class Square(Shape):\n    def area(self):\n        return 1\n\n    def side(self):\n        return 2\n"
    ),
    "pkg/half.py": "def first():\n    return 1\n\ndef second():\n    return 2\n",
    "pkg/sized.py": "def _resize(image):\n    return image\n\ndef _pad(image, by=1):\n    return image\n",
    "uses/fine.py": (
        "from pkg import exported\nfrom pkg.core import moved, escape\n"
        "from pkg.shapes import Square\nfrom pkg.half import first, second\n\nmoved([escape(Square().area())])\n"
    ),
    "uses/shadowed.py": "def run(gone):\n    return gone()  # gone() is only a word here\n",
    "uses/dropped.py": "from pkg import dropped\n",
    "uses/lazy.py": "from pkg.shim import lazy\n",
    "uses/home.py": "import pkg.old_home\n",
    "uses/side.py": "from pkg.shapes import Square\n\nSquare().side()\n",
    "uses/sized.py": "from pkg.sized import _resize, _pad\n\n_resize(1)\n_pad(1)\n",
    "web/hidden.ts": "export function hidden() {}\n",
    "tool.lua": "function helper() return 1 end\n",
    "docs/shapes.md": "`Square.area` is inherited.\n`Square.side` is not.\nOne side, in `.side`.\n",
    "web/app.ts": "import { hidden } from './hidden'\n",
}
AFTER = {
    "go/compat.go": None,
    "go/any.go": None,
    "go/other.go": "package p\n\nfunc Shifted() int { return min(1, 2) }\n\nvar a = 1\nvar b = 2\nvar c = 3\n",
    "pkg/__init__.py": "from .core import exported\n",
    "pkg/core.py": (
        "from html import escape\nfrom .extra import moved\n\ndef exported():\n    pass\n\ndef dropped():\n    pass\n"
    ),
    "pkg/extra.py": f"def moved(items):\n{BODY}",
    "pkg/shim.py": "def __getattr__(name):\n    return print if name == 'lazy' else None\n",
    "pkg/old_home.py": None,
    "pkg/new_home.py": BEFORE["pkg/old_home.py"],
    "pkg/shapes.py": "class Shape:\n    def area(self):\n        return 0\n\nclass Square(Shape):\n    pass\n",
    "pkg/half.py": "def first(:\n    return [1\n\ndef second():\n    return 2\n",
    "pkg/sized.py": "def _resize(image, width):\n    return image\n\ndef _pad(image, by=2):\n    return image\n",
    "tool.lua": "print(1)\n",
    "uses/new.py": "from pkg import core\n\ncore.gone()\n",
    "web/hidden.ts": "function hidden() {}\n",
}


@pytest.fixture(scope="module")
def reply(tmp_path_factory):
    folder = tmp_path_factory.mktemp("breaks")
    project = Project.create(folder / "project", folder / "home")
    defining = {f"{name}/{file}": text for name, (file, text, _, _) in LANGUAGES.items()}
    using = {f"{name}/{file}": text for name, (_, _, file, text) in LANGUAGES.items()}
    project.commit(defining | using | BEFORE)
    project.write({path: text.replace("old_name", "new_name") for path, text in defining.items()} | AFTER)
    return project.json("impact", "--diff", "--limit", "100")


def broken_in(reply, path):
    return [(row["level"], row["line"], row["message"]) for row in reply["broken"] if row["path"] == path]


def changes_in(reply, path):
    return {(row["change"], row["name"]) for row in reply["changes"] if row["path"] == path}


@pytest.mark.parametrize("language", LANGUAGES)
def test_renaming_only_a_definition_breaks_its_use(reply, language):
    defining, _, using, text = LANGUAGES[language]
    assert ("renamed", "new_name") in changes_in(reply, f"{language}/{defining}")
    [(level, line, message)] = broken_in(reply, f"{language}/{using}")
    assert (level, line) == ("block", text.count("\n"))
    assert message == "Calls old_name, which is now new_name."


def test_a_name_that_is_moved_reexported_inherited_or_built_in_is_no_break(reply):
    assert ("moved", "moved") in changes_in(reply, "pkg/extra.py")
    assert ("moved", "Shifted") in changes_in(reply, "go/other.go")
    assert [broken_in(reply, path) for path in ("uses/fine.py", "uses/shadowed.py", "go/stays.go")] == [[], [], []]


def test_a_dropped_export_breaks_those_who_import_through_it(reply):
    assert broken_in(reply, "uses/dropped.py") == [("block", 1, "Imports dropped, which is gone from pkg/__init__.py.")]
    assert broken_in(reply, "web/app.ts") == [("block", 1, "Imports hidden, which is gone from web/hidden.ts.")]


def test_a_renamed_file_breaks_the_import_of_its_old_name(reply):
    assert {"path": "pkg/new_home.py", "status": "renamed", "old_path": "pkg/old_home.py"} in reply["files"]
    assert broken_in(reply, "uses/home.py") == [("block", 1, "Imports pkg.old_home, which moved to pkg/new_home.py.")]


def test_a_removed_method_and_a_use_in_a_new_untracked_file_are_breaks(reply):
    assert broken_in(reply, "uses/side.py") == [("block", 3, "Calls side, which is gone from pkg/shapes.py.")]
    assert broken_in(reply, "uses/new.py") == [("block", 3, "Calls gone, which is gone from pkg/core.py.")]


def test_a_name_that_getattr_may_supply_is_only_for_review(reply):
    [(level, _, message)] = broken_in(reply, "uses/lazy.py")
    assert (level, "__getattr__" in message) == ("review", True)


def test_a_syntax_error_removes_nothing(reply):
    assert [level for level, _, _ in broken_in(reply, "pkg/half.py")] == ["review"]
    assert "removed" not in {how for how, _ in changes_in(reply, "pkg/half.py")}


def test_a_new_required_parameter_leaves_a_call_behind_and_a_new_default_does_not(reply):
    assert changes_in(reply, "pkg/sized.py") == {("signature", "_resize"), ("default", "_pad")}
    assert [(level, line) for level, line, _ in broken_in(reply, "uses/sized.py")] == [("block", 3)]


def test_broken_files_lead_the_impact_and_changed_files_are_left_out(reply):
    paths, broken = (
        [row["path"] for row in reply["results"]],
        {row["path"] for row in reply["broken"]} - {"pkg/half.py"},
    )
    assert set(paths[: len(broken)]) == broken
    assert "pkg/core.py" not in paths


def test_a_name_removed_where_references_are_not_resolved_is_a_gap(reply):
    assert [gap["subjects"] for gap in reply["gaps"] if "not checked for broken" in gap["missing"]] == [["tool.lua"]]


def test_docs_are_noted_only_where_they_name_what_is_really_gone(reply):
    assert [row["line"] for row in reply["forgotten"] if row["path"] == "docs/shapes.md"] == [2]


def test_a_member_that_moves_into_an_intersection_type_does_not_block(project):
    code = "export class Oven {\n  %s\n  constructor(init: Partial<Oven>%s) {\n    console.log(init.fan)\n  }\n}\n"
    project.commit({"oven.ts": code % ("fan = true", "")})
    reply = project.write({"oven.ts": code % ("", " & { fan?: boolean }")}).run("check").out
    assert reply.startswith("REVIEW")
    assert "an intersection type in this file declares it" in reply
