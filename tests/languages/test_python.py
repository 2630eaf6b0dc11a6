import pytest
from resolving import Resolved

LIBRARY = {
    "src/shop/__init__.py": "from .orders import place as place\nfrom .stock import *",
    "src/shop/orders.py": "def place(): ...",
    "src/shop/stock.py": "def count(): ...",
}


@pytest.mark.parametrize(
    "text",
    [
        "import shop.orders as o\no.place()",
        "import shop.orders\nshop.orders.place()",
        "from shop import place\nplace()",
        "from shop import orders\norders.place()",
        "from shop.orders import place as buy\nbuy()",
        "from . import orders\norders.place()",
        "from .orders import *\nplace()",
    ],
)
def test_every_form_of_import_leads_to_the_definition(text):
    assert Resolved({**LIBRARY, "src/shop/a.py": text}).callees("src/shop/a.py") == {"src/shop/orders.py::place"}


def test_tests_find_a_package_in_a_src_layout_and_its_wildcard_exports():
    project = Resolved({**LIBRARY, "tests/t.py": "import json\ndef f():\n    from shop import count\n    count()"})
    assert project.callees("tests/t.py::f") == {"src/shop/stock.py::count"}
    assert project.imports("tests/t.py") == {("shop", "src/shop/__init__.py"), ("json", "outside")}


def test_a_module_of_a_package_does_not_hide_the_standard_library():
    project = Resolved({"p/__init__.py": "", "p/json.py": "def loads(): ...", "p/a.py": "import json\njson.loads()"})
    assert project.rules("p/a.py") == {"loads": "outside"}


def test_calls_on_lists_and_dicts_do_not_point_at_the_projects_namesakes():
    text = """
        class Log:
            def append(self, x): ...
            def get(self, x): ...
        def f(anything, typed: dict[str, int]):
            [].append(1); typed.get(1); anything.append(2)
        """
    assert {call.target for call in Resolved({"a.py": text}).rows("calls")} == {None}


def test_passing_a_call_on_is_not_recursion():
    text = """
        class Repository:
            def save(self): self.db.save()
        """
    assert Resolved({"a.py": text}).rules("a.py::Repository.save") == {"save": "unresolved"}


def test_calls_are_credited_to_the_enclosing_entity():
    text = """
        def a(): ...
        def b(): ...
        def c(): ...
        def d(): ...
        def outer(x=a()):
            run(lambda: b())
            @c
            def inner(): ...
        value = d()
        """
    project = Resolved({"m.py": text})
    assert project.callees("m.py::outer") == {"m.py::a", "m.py::b", "m.py::c"}
    assert project.callees("m.py") == {"m.py::d"}


MODEL = """
    from typing import Optional
    class Engine:
        def start(self): ...
        def __enter__(self): return self
    class Decoy:
        def start(self): ...
    class Car:
        spare: "Optional[Engine]"
        def __init__(self, all: list[Engine], named: dict[str, Engine]):
            self.engine, self.all = Engine(), all
            self.main = Engine()
            self.every = all
            self.named = named
        @property
        def current(self): return self.main
        @classmethod
        def build(cls): return cls()
    def make() -> Engine | None: ...
    def pair(): return 1, Engine()
    def use(car: Car, thing):
        """


@pytest.mark.parametrize(
    ("statement", "rule"),
    [
        ("Engine().start()", "return_type"),
        ("make().start()", "return_type"),
        ("car.main.start()", "field_type"),
        ("car.spare.start()", "field_type"),
        ("car.current.start()", "field_type"),
        ("Car.build().main.start()", "field_type"),
        ("[e.start() for e in car.every]", "inferred_type"),
        ("[e.start() for _, e in car.named.items()]", "inferred_type"),
        ("car.named.get('a').start()", "return_type"),
        ("_, e = pair(); e.start()", "inferred_type"),
        ("with Engine() as e: e.start()", "inferred_type"),
        ("e = Decoy(); e = Engine(); e.start()", "return_type"),
        ("if isinstance(thing, Engine): thing.start()", "declared_type"),
    ],
)
def test_a_receivers_type_is_followed(statement, rule):
    found = Resolved({"m.py": MODEL + statement}).rules("m.py::use")
    assert found["m.py::Engine.start"] == rule
    assert "m.py::Decoy.start" not in found


def test_self_and_super_follow_the_method_resolution_order():
    text = """
        class Root:
            def run(self): ...
        class Left(Root): ...
        class Right(Root):
            def run(self): ...
        class Leaf(Left, Right):
            def run(self): super().run()
            def go(self): self.run()
        """
    project = Resolved({"m.py": text})
    assert project.rules("m.py::Leaf.run") == {"m.py::Right.run": "super"}
    assert project.rules("m.py::Leaf.go") == {"m.py::Leaf.run": "self"}
    assert {
        ("m.py::Leaf", "extends", "m.py::Left"),
        ("m.py::Leaf.run", "overrides", "m.py::Root.run"),
    } <= project.inheritance()


def test_a_parameter_hides_a_function_and_a_method_is_not_a_bare_name():
    text = """
        def run(): ...
        def f(run): run()
        class A:
            def run(self): run()
        """
    project = Resolved({"m.py": text})
    assert project.rules("m.py::f") == {"run": "unresolved"}
    assert project.callees("m.py::A.run") == {"m.py::run"}


def test_both_branches_of_a_conditional_definition_are_called():
    text = "if X:\n    def f(): ...\nelse:\n    def f(): ...\nf()"
    assert Resolved({"m.py": text}).rules("m.py") == {"m.py::f": "variant", "m.py::f#2": "variant"}


def test_an_unknown_receiver_gives_a_guess_by_name():
    project = Resolved({"a.py": "class A:\n    def frobnicate(self): ...", "b.py": "def f(x): x.frobnicate()"})
    assert project.rules("b.py::f") == {"a.py::A.frobnicate": "unique_name"}


def test_a_fixture_gives_its_type_to_the_tests_parameter():
    conftest = "class App:\n    def get(self): ...\n@pytest.fixture\ndef app():\n    yield App()"
    project = Resolved({"tests/conftest.py": conftest, "tests/unit/test_a.py": "def test_a(app): app.get()"})
    assert project.callees("tests/unit/test_a.py::test_a") == {"tests/conftest.py::App.get"}


def test_a_generic_container_and_an_overridden_method_give_their_types():
    text = """
        from typing import Generic, Iterator
        class Job:
            def run(self): ...
        class Registry(Generic[T]):
            def __iter__(self) -> Iterator[T]: ...
            def __getitem__(self, key) -> T: ...
        class Plugin:
            def each(self, jobs: Registry[Job]): ...
            def one(self, jobs: Registry[Job]): ...
        class Mine(Plugin):
            def each(self, jobs): [job.run() for job in jobs]
            def one(self, jobs): jobs["a"].run()
        """
    project = Resolved({"m.py": text})
    assert project.callees("m.py::Mine.each") == project.callees("m.py::Mine.one") == {"m.py::Job.run"}


def test_any_function_of_a_table_may_be_called_and_raising_a_class_calls_it():
    project = Resolved({"m.py": "def a(): ...\ndef b(): ...\nclass Oops: ...\n{1: a, 2: b}[key]()\nraise Oops"})
    assert project.rules("m.py") == {"m.py::a": "ambiguous", "m.py::b": "ambiguous", "m.py::Oops": "constructor"}


def test_uses_that_are_no_calls_are_references():
    project = Resolved({"a.py": "class A: ...", "b.py": "from a import A\ndef f(x: A): ...\ndef g(): return dict(A=A)"})
    assert project.references("a.py::A") == {("import", "b.py"), ("type", "b.py::f"), ("value", "b.py::g")}


def test_cycles_of_imports_bases_and_variables_end():
    a = """
        from b import *
        from b import f
        class A(B): ...
        x = y
        y = x
        def g(): return g()
        A().m(); f(); x.m(); g().m()
        """
    project = Resolved({"a.py": a, "b.py": "from a import *\nfrom a import f\nclass B(A): ..."})
    assert project.rules("a.py") == {"a.py::A": "constructor", "a.py::g": "scope", "m": "unresolved", "f": "unresolved"}


def test_long_chains_of_bases_aliases_and_re_exports_end():
    files = {
        f"m{n}.py": f"from m{n + 1} import f, C as B, v as w\nclass C(B): ...\nv = w\nC().x(); f(); v.x()"
        for n in range(300)
    }
    assert Resolved(files).rules("m0.py")["f"] == "unresolved"
