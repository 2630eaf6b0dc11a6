import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from resolving import Resolved, facts_of

from librarian.languages import catalog
from librarian.languages.engine import extract

PARSED = [name for name in catalog.languages() if catalog.family(name)]


def lines(facts):
    return {one.key: one.line for one in facts.definitions}


def test_a_python_definition_has_its_lines_signature_doc_and_complexity():
    facts = facts_of(
        "a.py",
        '''
        """The module."""
        LIMIT = 3
        class Shop:
            @cached
            def _buy(
                self, item: str,
            ) -> bool:  # why
                """Buys.

                At once.
                """
                self.last = item
                return True if item and LIMIT else False
        ''',
    )
    assert facts.doc == "The module."
    assert [(one.key, one.kind, one.parent) for one in facts.definitions] == [
        ("LIMIT", "constant", None),
        ("Shop", "class", None),
        ("Shop._buy", "method", "Shop"),
        ("Shop.last", "field", "Shop"),
    ]
    assert facts.definitions[2][4:11] == (
        5,
        4,
        13,
        "def _buy(self, item: str) -> bool",
        "Buys.\n\nAt once.",
        "private",
        3,
    )


@pytest.mark.parametrize(
    ("path", "text", "key", "signature"),
    [
        ("a.ts", "\n/** Adds. */\nexport const add = (a: number) => a\n", "add", "add = (a: number) =>"),
        ("a.go", "package a\n// Adds.\nfunc (s *Sum[T]) Add(a int) {}\n", "Sum.Add", "func (s *Sum[T]) Add(a int)"),
        ("A.java", "class A {\n/** Adds. */\n@Pure public int add() {} }", "A.add", "public int add()"),
    ],
)
def test_the_comment_above_a_definition_is_its_doc(path, text, key, signature):
    found = {one.key: one for one in extract(catalog.detect(path, text), text).definitions}[key]
    assert (found.doc, found.start_line, found.line, found.visibility) == ("Adds.", 2, 3, "public")
    assert found.signature == signature


def test_the_same_name_twice_gives_distinct_keys_that_survive_new_lines_above():
    text = """
        class A:
            @property
            def size(self): ...
            @size.setter
            def size(self, value): ...
        class B:
            def size(self): ...
        if WINDOWS:
            def clear(): ...
        else:
            def clear(): ...
        """
    before, after = facts_of("a.py", text), facts_of("a.py", "        # One\n        # Two" + text)
    assert list(lines(before)) == ["A", "A.size", "A.size#2", "B", "B.size", "clear", "clear#2"]
    assert lines(after) == {key: line + 2 for key, line in lines(before).items()}
    assert after.declarations == before.declarations


def test_overloads_are_distinct_entities():
    assert lines(facts_of("A.java", "class A {\nvoid f() {}\nvoid f(int a) {}\n}")) == {"A": 1, "A.f": 2, "A.f#2": 3}


def test_an_edit_inside_a_function_leaves_the_declarations_alone():
    digests = {facts_of("a.py", f"def f() -> int:\n    x = {body}\n").declarations.digest for body in ("1", "g(h())")}
    assert len(digests) == 1


def test_emoji_and_other_line_separators_above_a_function_move_nothing():
    facts = extract("python", "# 🎉 漢字 \u2028 \x0c\ntitle = '🎉'\ndef größe(名): return 名\n")
    assert facts.definitions[1][:8] == ("größe", "größe", "function", None, 3, 3, 3, "def größe(名)")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def before(): pass\ndef broken():\n    x = f(1,\n\ndef after():\n    pass\n"),
        ("a.py", "def before(): pass\ndef broken():\n    x = = 'a\n\ndef after():\n    pass\n"),
        ("a.ts", "function before() {}\nfunction broken() {\n  f(1,\n}\nfunction after() {}\n"),
        ("a.go", "package a; func before() {}\nfunc broken() {\n  f(1,\n}\nfunc after() {}\n"),
        ("A.java", "class A { void before() {}\nvoid broken() {\n  f(1,\n}\nvoid after() {} }\n"),
    ],
)
def test_a_syntax_error_in_one_function_leaves_the_others(path, text):
    facts = facts_of(path, text)
    found = {one.name: one.line for one in facts.definitions}
    assert (found["before"], found["after"]) == (1, 5)
    assert facts.problems[0].description == "syntax error"


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("go", "package a\ntype A struct{ x int }"),
        ("go", "package a\nvar x int // A comment."),
        ("c", "int f(void) { return 1; }\n#define A(x) x"),
        ("cpp", "class A {};\n#include <a.h>"),
    ],
)
def test_a_file_needs_no_final_newline(language, text):
    facts = extract(language, text)
    assert facts.problems == ()
    assert facts == extract(language, text + "\n")


def test_a_merge_conflict_is_a_problem_and_its_first_side_is_read():
    text = "def a():\n<<<<<<< HEAD\n    ours()\n=======\n    theirs(\n>>>>>>> topic\ndef b(): pass\n"
    facts = extract("python", text)
    assert lines(facts) == {"a": 1, "b": 7}
    assert [site.name for site in facts.sites] == ["ours"]
    assert facts.problems == ((2, "merge conflict: only the first side is read"),)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("python", "def f(): pass\nx = " + "g(" * 1000 + ")" * 1000),
        ("python", "def f(): pass\nx = a" + ".b()" * 1000),
        ("typescript", "function f() {}\n" + "{" * 16_000 + "}" * 16_000),
        ("typescript", "function f() {}\n" + "{" * 16_000),
        ("typescript", "function f() {}\nx = " + "() => " * 1000 + "1"),
        ("java", "class f { void g() " + "{" * 16_000 + "}" * 16_000 + "}"),
    ],
    ids=range(6),
)
def test_very_deep_nesting_is_a_named_problem(language, text):
    facts = extract(language, text)
    assert facts.problems
    assert facts.definitions[0].name == "f"


def test_a_variable_that_doubles_on_every_line_stays_small():
    facts = extract(
        "java",
        "class A { void f() { var x0 = g();" + "".join(f"var x{n + 1} = g(x{n}, x{n});" for n in range(200)) + "}}",
    )
    assert len(pickle.dumps(facts)) < 50_000


def test_lines_in_a_notebook_point_into_the_real_file():
    cells = [
        {"cell_type": "markdown", "source": ["def prose(): pass"]},
        {
            "cell_type": "code",
            "outputs": [{"source": "x"}],
            "source": ["%pip install x\n", "def load():\n", "    pass"],
        },
        {"cell_type": "code", "source": ["%%bash\n", "ls -l ("]},
        {"source": "import os\nload()", "cell_type": "code"},
    ]
    text = json.dumps({"cells": cells, "metadata": {}}, indent=1)
    rows = text.split("\n")
    facts = facts_of("a.ipynb", text)
    assert [(one.name, rows[one.line - 1].strip()) for one in facts.definitions] == [("load", r'"def load():\n",')]
    assert "load()" in rows[facts.sites[-1].lines[0] - 1]
    assert not facts.problems
    assert Resolved({"a.ipynb": text}).callees("a.ipynb") == {"a.ipynb::load"}


def test_a_notebook_in_format_3_is_read_across_its_worksheets():
    code = {"cell_type": "code", "language": "python", "outputs": [{"input": "def output(): pass"}]}
    sheets = [
        {"cells": [{"cell_type": "markdown", "source": ["def prose(): pass"]}, {**code, "input": ["def one(): pass"]}]},
        {"cells": [{**code, "input": "def two(): pass"}]},
    ]
    text = json.dumps({"nbformat": 3, "worksheets": sheets}, indent=1)
    found = {name: text.split("\n")[line - 1].strip() for name, line in lines(facts_of("a.ipynb", text)).items()}
    assert found == {"one": '"def one(): pass"', "two": '"input": "def two(): pass"'}
    assert "this one is julia" in facts_of("a.ipynb", text.replace("python", "julia")).problems[0].description


def test_a_broken_notebook_is_a_problem():
    assert extract("jupyter", '{"cells": 3}').problems == ((1, "not a notebook in format 3 or 4"),)


@pytest.mark.parametrize("path", ["A.vue", "A.svelte"])
def test_functions_in_script_blocks_are_found(path):
    text = """
        <!-- <script>function old() {}</script> -->
        <script lang="ts" generic="T extends Map<A, B>">
        function one(a: number) {}
        </script>
        <p>{{ é }}</p>
        <script setup>function two() {}</script>
        """
    facts = facts_of(path, text)
    assert (lines(facts), facts.problems) == ({"one": 3, "two": 6}, ())


def test_a_script_with_only_a_shebang_is_parsed():
    assert lines(facts_of("bin/tool", "#!/usr/bin/env python3\ndef main(): pass\n")) == {"main": 2}


def test_typescript_that_the_grammar_lacks_is_no_syntax_error():
    text = "export type * from './a'\ninterface Get {\n  <K>(key: K): K\n  <K extends string>(key: K): K\n}\n"
    assert extract("typescript", text).problems == ()


WORDS = """def class func function import from export package interface type extends new return self this super a b A
    a.b a() = := : ; , . ( ) { } [ ] < > => -> * @ " ' ` # // /* */ \\ é 🎉 <script> </script>
    <<<<<<< ======= >>>>>>>"""


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.sampled_from(PARSED), st.lists(st.sampled_from([*WORDS.split(), "\n", "\n    ", "\0", "\ud800"]), max_size=40)
)
def test_any_text_gives_unique_keys_and_lines_inside_the_file(language, words):
    text = " ".join(words)
    facts = extract(language, text)
    keys = [one.key for one in facts.definitions]
    assert len(keys) == len(set(keys))
    for one in facts.definitions:
        assert 1 <= one.start_line <= one.line <= one.end_line <= text.count("\n") + 1
        assert one.parent is None or one.parent in keys
