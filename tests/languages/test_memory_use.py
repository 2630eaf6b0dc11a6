"""A build pauses the cycle collector, and a worker serves a repository of any size."""

import gc

from librarian.features.code.resolution import worker_inputs
from librarian.features.code.resolution.project import listing
from librarian.languages.engine import collector_paused
from librarian.store.cache import pack, unpack
from tests.languages.resolving import Resolved, facts_of

FILES = {
    "a.py": "import b\nclass A(b.B):\n    def f(self, x):\n        y = [z for z in x]\n        return self.g(y)\n",
    "b.py": "class B:\n    def g(self, y):\n        return lambda: y\n",
    "c.py": "from a import A\nA().f([])\n",
    "d.ts": "export class D<T extends object> { run(x: T) { const o = { go() { return x } }; return o.go() } }\n",
}


def test_parsing_and_resolving_leave_nothing_for_the_collector():
    def work():
        assert Resolved(FILES).callees("a.py::A.f") == {"b.py::B.g"}

    work()  # Importing the languages leaves some.
    with collector_paused():
        gc.collect()
        gc.set_debug(gc.DEBUG_SAVEALL)
        try:
            work()
            gc.collect()
            left = {type(one).__name__ for one in gc.garbage}
        finally:
            gc.set_debug(0)
            gc.garbage.clear()
    assert left.isdisjoint({"Scope", "Binding", "Draft", "Evaluator", "Names"})


def test_a_worker_that_forgets_what_it_loaded_resolves_the_same(tmp_path, monkeypatch):
    facts = {path: unpack(pack(facts_of(path, text))) for path, text in FILES.items() if path.endswith(".py")}
    listings = {path: listing(path, "python", found.declarations) for path, found in facts.items()}
    file = tmp_path / "inputs"
    worker_inputs.write_inputs(file, listings, facts.items(), FILES)

    def resolved(path):
        rows = worker_inputs.resolve_share(file, [path])[0][0].rows
        return rows, worker_inputs._opened(file).solver.project.symbols_loaded

    kept = [resolved(path) for path in ("c.py", "b.py")]
    monkeypatch.setattr(worker_inputs, "_MOST_SYMBOLS", 0)
    forgotten = [resolved(path) for path in ("c.py", "b.py")]
    assert [rows for rows, _ in forgotten] == [rows for rows, _ in kept]
    assert (kept[1][1], forgotten[1][1]) == (6, 2)
