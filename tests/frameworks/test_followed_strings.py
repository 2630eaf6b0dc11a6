"""Strings are followed in every language. A setting's name shows what was found."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.languages.written import written_values
from tests.harness import Project

FILES = {
    "py/names.py": 'PREFIX = "PY_"\nKEYS = {"host": PREFIX + "RECORD"}\nclass Base:\n    key = "PY_INHERITED"\n',
    "py/conf.py": """
        import os
        from py.names import KEYS, PREFIX, Base
        def full(name):
            return f"{PREFIX}{name.upper()}"
        def read(name="default"):
            return os.getenv(full(name))
        def twice(name):
            return read(name=name)
        def endless(name):
            return os.getenv(endless(name) + name)
        class Mail(Base):
            def load(self):
                return os.getenv(self.key), os.getenv("%s_PERCENT" % "PY"), os.getenv("{}_BRACES".format("PY"))
        os.getenv(KEYS["host"])
        twice("wrapped")
        read()
        for each in ["PY_FIRST", "PY_SECOND"]:
            os.getenv(each)
    """,
    "go.mod": "module example.com/a\n",
    "conf.go": """
        package a
        import ("fmt"; "os")
        const prefix = "GO"
        func read(name string) string { return os.Getenv(fmt.Sprintf("%s_%s", prefix, name)) }
        func Load() string { return read("FORMATTED") }
    """,
    "Conf.java": """
        class Conf {
            static final String PREFIX = "JAVA_";
            static String read(String name) { return System.getenv(PREFIX + name); }
            String load(boolean one) { return read(one ? "THEN" : "ELSE"); }
        }
    """,
}


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    folder = tmp_path_factory.mktemp("strings")
    project = Project.create(folder / "app", folder / "home")
    project.commit(FILES)
    project.refresh()
    return set(project.column("SELECT subject FROM configuration"))


def test_strings_are_followed_through_constants_records_formats_loops_and_wrappers(names):
    python = "RECORD INHERITED PERCENT BRACES WRAPPED DEFAULT FIRST SECOND"
    assert names == {*(f"PY_{name}" for name in python.split()), "GO_FORMATTED", "JAVA_THEN", "JAVA_ELSE"}


PIECES = [
    "a",
    "b",
    " = ",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    '"x%s{}"',
    "`${a}`",
    " + ",
    " % ",
    ".",
    "...",
    ",",
    ":",
    "\n",
    "f(",
]


@given(
    st.sampled_from(["python", "typescript", "go", "ruby", "php", "java", "csharp", "kotlin"]),
    st.lists(st.sampled_from(PIECES), max_size=30).map("".join),
)
def test_calls_in_any_text_lie_on_its_lines(language, text):
    lines = text.count("\n") + 1
    assert all(
        1 <= call.line <= lines for call in written_values(language, f"<?php {text}"[6 * (language != "php") :]).calls
    )
