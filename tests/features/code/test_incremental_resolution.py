"""A resolution that is kept must equal one made afresh."""

import pickle
from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st

from librarian.features.code.resolution.memory import Memory, Resolving, Source
from librarian.languages import catalog
from librarian.languages.engine import extract

# Each file's possible contents. None deletes it.
VERSIONS = {
    "p/__init__.py": [None, "", "from .a import *", "from .b import f, A"],
    "p/a.py": [None, "def f(): ...", "\ndef f(): return A()\nclass A:\n def run(self): ...", "class A: ...\nf = A"],
    "p/b.py": [None, "from .a import *", "from .a import A as B\nclass A(B):\n def run(self): ...\ndef f() -> A: ..."],
    "use.py": ["import p\np.f().run()\np.A().run()\np.a.f()\ndef g(x): x.run()"],
    "tsconfig.json": [None, *(f'{{"compilerOptions": {{"paths": {{"m": ["{to}"]}}}}}}' for to in "xy")],
    "x.ts": [None, "function f() {}", "export function f() {}", "export * from './y'"],
    "y/index.ts": [None, "export const f = () => 1"],
    "use.ts": ["import { f } from 'm'; f()"],
    "go.mod": [None, "module m", "module other"],
    "g/a.go": [
        None,
        "package g\ntype T struct{}\nfunc New() T {}",
        "package g\ntype T interface{ Run() }\nfunc New() T {}",
    ],
    "g/b.go": [None, "package g\nfunc (T) Run() {}", "package g\ntype U int\nfunc (U) Run() {}"],
    "use.go": ['package main\nimport "m/g"\nfunc main() { g.New().Run() }'],
    "A.java": [None, "package a; class A { static void f(int x) {} }", "package a.b; class A { static void f() {} }"],
    "Use.java": ["import a.*; import a.b.*; class Use { void g() { A.f(); a.b.A.f(); } }"],
}
facts = cache(extract)


class Index:
    def __init__(self):
        self.memory, self.rows, self.resolved = Memory(), {}, []

    def refresh(self, files):
        languages = {path: catalog.detect(path, "") for path in files}
        sources = {
            path: Source(catalog.family(one), files[path]) for path, one in languages.items() if catalog.family(one)
        }
        self.memory = pickle.loads(pickle.dumps(self.memory))

        def parsed(paths):
            return [(path, facts(languages[path], files[path])) for path in paths]

        resolving = Resolving(self.memory, sources, files, files.__getitem__, parsed)
        self.resolved = [path for path in sources if self.memory.files[path].result is None]
        self.rows |= zip(self.resolved, list(resolving.rows(self.resolved)), strict=True)
        return {path: self.rows[path] for path in sources}


EDITS = st.sampled_from([(path, text) for path, texts in VERSIONS.items() for text in texts])


@settings(max_examples=80)
@given(
    st.fixed_dictionaries({path: st.sampled_from(texts) for path, texts in VERSIONS.items()}),
    st.lists(EDITS, min_size=4, max_size=10),
)
def test_after_any_edits_a_refresh_equals_a_fresh_build(tree, edits):
    index = Index()
    for path, text in edits:
        tree[path] = text
        files = {path: text for path, text in tree.items() if text is not None}
        assert index.refresh(files) == Index().refresh(files)


def test_only_the_files_that_asked_about_a_changed_name_are_resolved_again():
    files = {"a.py": "def f(): ...\ndef g(): ...", "f.py": "from a import f\nf()", "g.py": "from a import g\ng()"}
    index = Index()
    index.refresh(files)
    index.refresh(files | {"a.py": "\n\ndef f(): print()\ndef g(): ...\ndef new(): ..."})
    assert index.resolved == ["a.py"]
    index.refresh(files | {"a.py": "def f(): ..."})
    assert index.resolved == ["a.py", "g.py"]
