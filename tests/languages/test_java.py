import pytest
from resolving import Resolved

LIBRARY = {
    "lib/Engine.java": """
        package com.shop.lib;
        public class Engine {
            public void start() {}
            public static Engine make() { return null; }
            public static class Part { public Engine owner; }
        }
        """,
    "other/Engine.java": "package com.shop.other; public class Engine { public void start() {} }",
}


@pytest.mark.parametrize(
    ("imports", "statement"),
    [
        ("import com.shop.lib.Engine;", "new Engine().start();"),
        ("import com.shop.lib.*;", "var e = Engine.make(); e.start();"),
        ("import static com.shop.lib.Engine.make;", "make().start();"),
        ("import static com.shop.lib.Engine.*;", "make().start();"),
        ("import com.shop.lib.Engine.Part;", "new Part().owner.start();"),
        ("", "com.shop.lib.Engine.make().start();"),
        ("import com.shop.lib.Engine;", "List<Engine> all = null; all.stream().forEach(e -> e.start());"),
        ("import com.shop.lib.Engine;", "Map<String, Engine> all = null; for (var e : all.values()) e.start();"),
        ("import com.shop.lib.Engine;", "if (this instanceof Engine e) e.start();"),
        ("import com.shop.lib.Engine;", "find(Engine.class).start();"),
    ],
)
def test_a_receivers_type_is_followed(imports, statement):
    text = f"package app; {imports} class A {{ <T> T find(Class<T> c) {{}} void use() {{ {statement} }} }}"
    found = Resolved({**LIBRARY, "A.java": text}).callees("A.java::A.use")
    assert {target for target in found if target.endswith("start")} == {"lib/Engine.java::Engine.start"}


@pytest.mark.parametrize(
    ("arguments", "key"),
    [("", "f"), ("1", "f#2"), ('"a" + 1', "f#3"), ("new B()", "f#4"), ("new Thread()", "f#5"), ("1, 2, 3", "f#6")],
)
def test_an_overload_is_chosen_by_its_arguments(arguments, key):
    text = f"""
        class A {{
            void f() {{}} void f(long a) {{}} void f(String a) {{}} void f(A a) {{}} void f(Object a) {{}}
            void f(int a, int... b) {{}}
        }}
        class B extends A {{ void use() {{ f({arguments}); }} }}
        """
    assert Resolved({"A.java": text}).callees("A.java::B.use") - {"A.java::B"} == {f"A.java::A.{key}"}


def test_an_array_fills_the_variadic_parameter_of_its_elements_type():
    text = "class A { void f(List<A> a) {} void f(String... a) {} void f(A... a) {} void use(A[] a) { f(a); } }"
    assert Resolved({"A.java": text}).callees("A.java::A.use") == {"A.java::A.f#3"}


def test_overloads_that_the_arguments_do_not_decide_are_ambiguous():
    text = "class A { void f(int a) {} void f(String a) {} void use() { f(Library.get()); } }"
    assert Resolved({"A.java": text}).rules("A.java::A.use") == {
        "A.java::A.f": "ambiguous",
        "A.java::A.f#2": "ambiguous",
        "get": "outside",
    }


def test_an_anonymous_class_sees_its_base_and_then_the_class_around_it():
    text = """
        abstract class Task { void log() {} abstract void run(); }
        class A {
            int size;
            void log() {} int size() { return size; }
            Task make() { return new Task() { void run() { log(); size(); } }; }
        }
        """
    project = Resolved({"A.java": text})
    assert project.callees("A.java::A.make.<Task>.run") == {"A.java::Task.log", "A.java::A.size#2"}
    assert ("A.java::A.make.<Task>.run", "overrides", "A.java::Task.run") in project.inheritance()


def test_constructors_call_each_other():
    text = "class A { A() { this(1); } A(int a) {} } class B extends A { B() { super(); } }"
    project = Resolved({"A.java": text})
    assert project.callees("A.java::A.A") == {"A.java::A.A#2"}
    assert project.callees("A.java::B.B") == {"A.java::A.A"}


def test_an_enums_constant_and_a_records_field_have_types():
    text = """
        enum Mode { FAST; void run() {} }
        record Job(Mode mode) { void use(Job j) { j.mode().run(); } void b() { Mode.FAST.run(); } }
        """
    project = Resolved({"A.java": text})
    assert "A.java::Mode.run" in project.callees("A.java::Job.use") & project.callees("A.java::Job.b")
