"""A statement that fits on one line of Python is written where it runs. Any other is a file in sql/queries."""

import ast
import re
from functools import cache

import pytest

from librarian.shipped import PACKAGE, SQL

ONE_LINE = 100  # Characters. Of a line's 120, the rest is for the indent, the quotes and a variable.
STATEMENT = re.compile(r"\s*(?:SELECT|FROM|WITH|INSERT|UPDATE|DELETE|CREATE|DROP|ATTACH)\s+\S")
CLAUSE = re.compile(r"\s*(?:\{\}\s+)?(?:WHERE|AND|JOIN|GROUP BY|ORDER BY|LIMIT|IN \(SELECT)\s+\S")
QUERIES = {file.relative_to(SQL).with_suffix("").as_posix(): file for file in SQL.glob("queries/*/*.sql")}


@cache
def sources():
    return {file: file.read_text() for file in PACKAGE.parent.glob("librarian*/**/*.py")}


def breaches(source):
    """The lines with SQL that spans lines, is joined with `+`, or is only a clause."""
    nodes = list(ast.walk(ast.parse(source)))
    pieces = {id(part) for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    added = {id(side) for node in nodes if isinstance(node, ast.BinOp) for side in (node.left, node.right)}
    for node in nodes:
        if isinstance(node, ast.Constant | ast.JoinedStr) and id(node) not in pieces:
            parts = node.values if isinstance(node, ast.JoinedStr) else [node]
            text = "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in parts)
            if CLAUSE.match(text) or (STATEMENT.match(text) and (node.end_lineno > node.lineno or id(node) in added)):
                yield node.lineno


@pytest.mark.parametrize(
    "source",
    ['run("SELECT a"\n" FROM b")', 'run("SELECT a FROM b" + order)', 'run(f"{head} ORDER BY a")', 'a = " WHERE b"'],
)
def test_a_long_or_pasted_statement_is_noticed(source):
    assert list(breaches(source)) == [1]


def test_sql_in_python_is_whole_statements_of_one_line():
    suspects = {file: text for file, text in sources().items() if re.search(r"SELECT|FROM|WHERE|ORDER BY|INTO", text)}
    assert [f"{file}:{line}" for file, text in suspects.items() for line in breaches(text)] == []


def test_no_query_file_would_fit_on_one_line():
    statements = {name: " ".join(re.sub("--.*", "", file.read_text()).split()) for name, file in QUERIES.items()}
    assert [name for name, statement in statements.items() if len(statement) <= ONE_LINE] == []


def test_every_query_file_is_used_and_every_one_used_exists():
    code = "\n".join(sources().values())
    named = set(re.findall(r'"(queries/\w+/\w+)"', code))
    # Where the code computes a file's name, that name is a string in the code or in a method's pack.
    computed = set(re.findall(r'f"(queries/\w+)/\{', code))
    packs = "\n".join(file.read_text() for file in PACKAGE.glob("features/methods/**/*.toml"))
    strings = set(re.findall(r'"(\w+)"', code + packs))
    chosen = {f"{folder}/{name}" for folder in computed for name in strings}
    assert sorted(QUERIES.keys() - named - chosen) == []
    assert sorted(named - QUERIES.keys()) == []
