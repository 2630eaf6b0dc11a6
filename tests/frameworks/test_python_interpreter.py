"""The interpreter of Python's wiring reads untrusted code, so nothing may make it fail or run on."""

import re
import textwrap
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from librarian.frameworks.django import routes as django
from librarian.frameworks.fastapi import routes as fastapi
from librarian.frameworks.flask import routes as flask
from librarian.frameworks.wiring.lookup import Site
from tests.frameworks.test_python_web import DJANGO, FASTAPI, FLASK

SOURCES = {path: textwrap.dedent(text) for path, text in (DJANGO | FASTAPI | FLASK).items() if path.endswith(".py")}
GUARDS = SimpleNamespace(of=lambda *_: ([], [], ()), refuses=lambda _: False)


class Files:
    """A project in which every line is wiring and nothing is resolved, which spares each example a build."""

    def __init__(self, files):
        self.roles, self.texts = dict.fromkeys(files, "source"), lambda _: files
        self.unfinished = set()
        self.db = SimpleNamespace(tuples=lambda *_, **__: [])
        self.lookup = SimpleNamespace(load=list, entity={}.get, file_ending={}.get)
        self.lookup.members = self.lookup.calls_of = lambda _: []
        self._sites = [
            Site(path, line, line, path, "wiring", ("django", "fastapi", "flask")[line % 3], "", "", "", False, {})
            for path, text in files.items()
            for line in range(1, min(text.count("\n"), 200) + 4)
        ]

    def paths(self, pattern):
        return {path: role for path, role in self.roles.items() if re.search(pattern, path)}

    def is_folder(self, folder):
        return not folder or any(path.startswith(f"{folder}/") for path in self.roles)

    def sites(self, _):
        return self._sites


def urls(files):
    project = Files(files)
    return [route.url for framework in (django, fastapi, flask) for route in framework.routes(project, GUARDS)]


ROUTE = "\nurlpatterns = [path('kept', view)]\n"
HOSTILE = {
    "ancestors": "class C0: ...\n" + "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(1500)) + "C1500().x",
    "branches": "x = 'a'\n" + "if y: x = x + 'b'\n" * 1500,
    "elifs": "if y: pass\n" + "elif y: pass\n" * 1500,
    "sum": "x = 'a'" + " + 'b'" * 150,
    "calls": "".join(f"def f{n}(): return [f{n + 1}(), f{n + 1}()]\n" for n in range(50)) + "f0()",
    "itself": "x = []\nx.append(x)\ny = {}\ny['y'] = y\nz = f'{x}{y}' % y\npath(x, include(x))",
}


@pytest.mark.parametrize("name", HOSTILE)
def test_deep_or_circular_code_does_not_hide_the_routes_after_it(name):
    assert urls({"urls.py": HOSTILE[name] + ROUTE}) == ["/kept"]


def test_a_long_chain_of_imports_ends():
    files = {f"m{n}.py": f"from m{n + 1} import x\ny = x\n" for n in range(600)}
    assert urls(files | {"urls.py": "from m0 import x\nx()" + ROUTE}) == ["/kept"]


PIECES = ["", "(", ")", "[", "None", "1", "{}", "[]", "''", "*", "x.", ",", "\n", "lambda: ", "@", ":", "=", "self"]


@settings(derandomize=True, max_examples=40)
@given(st.randoms(use_true_random=False))
def test_damaged_code_gives_only_whole_paths(random):
    files = dict(SOURCES)
    for path in random.sample([path for path, text in files.items() if text], 8):
        start = random.randrange(len(files[path]))
        files[path] = files[path][:start] + random.choice(PIECES) + files[path][start + random.randrange(12) :]
    assert all(url.startswith("/") for url in urls(files))
