import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.features.review.changes.entities import changed_entities
from librarian.features.review.changes.files import Text
from librarian.features.review.changes.parsed import Pair, Parsed
from librarian.features.review.changes.tokens import in_parentheses, split, tokens
from librarian.features.review.judging.arguments import python_misfit
from librarian.languages.engine import extract
from librarian.languages.usage import usage

LONG = ", ".join(f"parameter_number_{number}: int = {number}" for number in range(30))


def parsed(path, text):
    source = Text(path, text)
    return Parsed(source, extract(source.language, text))


def changes(path, old, new):
    return [(one.how, one.latest.key) for one in changed_entities([Pair(parsed(path, old), parsed(path, new))])]


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        (
            "a.py",
            "def f(a, b='x'):\n  return a\n",
            'def f(\n  a,  # why\n  b="x",\n):\n  """Doc."""\n  return a\n',
            None,
        ),
        ("a.py", "def f(a):\n  if a:\n    g()\n    h()\n", "def f(a):\n  if a:\n    g()\n  h()\n", "body"),
        ("a.py", "def f(a: int): pass\n", "def f(a: float) -> None: pass\n", "annotation"),
        ("a.py", "def f(a, b=(1, 2)): pass\n", "def f(a, b=(1, 3)): pass\n", "default"),
        ("a.py", "def f(a, b): pass\n", "def f(a, c): pass\n", "signature"),
        ("a.py", "def f(a, b): pass\n", "def f(a, *, b): pass\n", "signature"),
        ("a.py", "def f(a): pass\n", "async def f(a): pass\n", "signature"),
        ("a.py", f"def f({LONG}, z=1): pass\n", f"def f({LONG}, z=2): pass\n", "default"),
        ("a.py", "@overload\ndef f(a: int): ...\ndef f(a): pass\n", "def f(a): pass\n", "body"),
        ("a.py", "class f(A): pass\n", "class f(B): pass\n", "signature"),
        ("a.py", "class f(A): pass\n", "class f(A[str, int]): pass\n", "annotation"),
        ("a.py", "f = 1\n", "f = 2\n", "body"),
        ("a.py", "def g(a):\n  return a * 2 + 1\n", "def f(a):\n  return a * 2 + 1\n", "renamed"),
        ("a.go", "package p\nfunc f(a int) {}\n", "package p\nfunc f(b int) {}\n", "body"),
        ("a.go", "package p\nfunc f(a int) {}\n", "package p\nfunc f(a int) error {}\n", "signature"),
        ("a.go", "package p\nfunc f(int) {}\n", "package p\nfunc f(string) {}\n", "signature"),
        ("a.ts", "const f = (a: Map<A, B>, b = 1) => a\n", "const f = (a: Map<A, B>, b = 2) => a\n", "default"),
        ("a.ts", "type f = { a: 1 }\n", "type f = { a: 2 }\n", "signature"),
        ("a.c", "void f(int a) {}\n", "void f(long a) {}\n", "signature"),
        ("a.c", "int f(void) {}\n", "long f(void) {}\n", "signature"),
    ],
)
def test_each_kind_of_change_is_told_apart(path, old, new, expected):
    assert changes(path, old, new) == ([(expected, "f")] if expected else [])


def test_members_go_with_their_type():
    members = "    size = 1\n    def grow(self, by):\n        self.size += by\n"
    assert changes("a.py", f"class A:\n{members}", f"class B:\n{members}") == [("renamed", "B")]
    assert changes("a.py", f"class A:\n{members}", "") == [("removed", "A")]


def test_unlike_definitions_are_no_rename():
    found = changes("a.py", "def g(a):\n  return a * 2\n", "def f():\n  raise Error('no')\n")
    assert found == [("removed", "g"), ("added", "f")]


def test_a_new_overload_keeps_the_signature_and_a_lost_one_does_not():
    one, two = "class A { void f(int a) {} }", "class A {\nvoid f(String a) {}\nvoid f(int a) {}\n}"
    assert ("signature", "A.f") not in changes("A.java", one, two)
    assert ("signature", "A.f") in changes("A.java", two, one)


@given(
    st.lists(st.sampled_from(["a", "/", "b", "c=1", "*", "*rest", "d", "e=2", "**more"]), unique=True),
    st.lists(st.sampled_from(["1", "(2, 3)", "'4,'", "a=1", "c=2", "d=3", "z=4"]), unique=True),
)
def test_a_call_fits_exactly_when_python_accepts_it(parameters, arguments):
    order = ["a", "/", "b", "c=1", "*", "*rest", "d", "e=2", "**more"]
    definition = f"def f({', '.join(sorted(parameters, key=order.index))}): pass\n"
    call = f"f({', '.join(sorted(arguments, key=lambda one: '=' in one))})"
    try:
        exec(definition + call, {})
        is_accepted = True
    except TypeError:
        is_accepted = False
    except SyntaxError:
        return
    [shape] = parsed("a.py", definition).shapes_of("f")
    [use] = usage("python", call).uses
    assert (not python_misfit(shape.parameters, use.positional, use.keywords)) == is_accepted


@given(st.text(st.sampled_from("a,()[]{}<>\"'`#/*\\\n =")), st.sampled_from(["python", "go", "rust", "lua"]))
def test_splitting_any_text_loses_no_token(text, language):
    found = tokens(text, language)
    assert ",".join(",".join(part) for part in split(found, ",", angles=True)).replace(",", "") == "".join(
        found
    ).replace(",", "")
    if inside := in_parentheses(found):
        assert len(inside[0]) + len(inside[1]) + 2 <= len(found)


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("import os\nimport re\nrun()\ndef f():\n  return os, re\n", False),
        ("run()\ndef f():\n  return 1\n", False),
        ("run()\ndef f():\n  return os\n", True),
        ("import nt as os\nrun()\ndef f():\n  return os\n", True),
        ("import os\nrun(1)\ndef f():\n  return os\n", True),
    ],
)
def test_an_import_changes_the_top_level_only_if_code_that_stays_uses_it(new, expected):
    old = parsed("a.py", "import os\nrun()\ndef f():\n  return os\n")
    assert Pair(old, parsed("a.py", new)).is_top_level_changed == expected


def test_of_a_long_signature_only_what_differs_is_shown():
    old, new = (
        parsed("a.py", f"def f({LONG}, {last}) -> None:\n  pass\n") for last in ("z=1", "z=2, y: dict[a, b] = 3")
    )
    [change] = changed_entities([Pair(old, new)])
    assert change.detail == "now z=2, y: dict[a, b] = 3; was z=1"


def test_an_overloaded_function_is_known_by_the_definition_that_runs():
    old, new = (parsed("a.py", f"@t.overload\ndef f(a: int): ...\ndef f(a):\n  return {n}\n") for n in (1, 2))
    [change] = changed_entities([Pair(old, new)])
    assert (change.how, change.new.id) == ("body", "a.py::f#2")
