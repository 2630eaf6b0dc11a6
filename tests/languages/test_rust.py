import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from resolving import Resolved, facts_of

WORKSPACE = {
    "Cargo.toml": '[workspace]\n[workspace.dependencies]\nmotor = { path = "parts", package = "car-parts" }',
    "parts/Cargo.toml": '[package]\nname = "car-parts"',
    "parts/src/lib.rs": "mod engine; pub mod other; pub use engine::{make, Engine, Fuel, Outcome, Shell};",
    "parts/src/engine/mod.rs": """
        pub struct Engine { pub spare: Box<Engine> }
        impl Engine { pub fn new() -> Self { todo!() } pub fn start(&self) {} }
        pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;
        pub fn make() -> Outcome<Engine> { todo!() }
        pub enum Fuel { Dry(u8, Engine), Wet { engine: Engine } }
        pub struct Shell(pub Engine);
        impl std::ops::Deref for Shell { type Target = Engine; }
        impl Iterator for Fuel { type Item = Engine; }
        """,
    "parts/src/other.rs": "pub struct Engine; impl Engine { pub fn start(&self) {} }",
    "app/Cargo.toml": '[package]\nname = "app"\n[dependencies]\nmotor.workspace = true',
}


@pytest.mark.parametrize(
    ("parameters", "body"),
    [
        ("", "motor::Engine::new().start()"),
        ("", "use motor::Engine as E; E::new().spare.start()"),
        ("", "make()?.start()"),
        ("", "let e = make().unwrap(); e.start()"),
        ("", "if let Ok(e) = make() { e.start() }"),
        ("", "let e: u8 = 1; let e = Engine::new(); e.start()"),
        ("", 'assert_eq!(vec![Engine::new().start()], "x")'),
        ("", "Engine::new()" + ".clone()" * 40 + ".start()"),
        ("e: Arc<Mutex<Engine>>", "e.lock().unwrap().start()"),
        ("all: &[Engine]", "for (i, e) in all.iter().enumerate() { e.start() }"),
        ("all: Vec<Shell>", "all.iter().map(|s| &s.0).for_each(|e| e.start())"),
        ("all: HashMap<u8, Engine>", "for (k, e) in &all { e.start() }"),
        ("f: Fuel", "match f { Fuel::Dry(_, e) => e.start(), _ => {} }"),
        ("f: Fuel", "let Fuel::Wet { engine, .. } = f else { return }; engine.start()"),
        ("f: Fuel", "for e in f { e.start() }"),
        ("s: Shell", "s.start()"),
    ],
)
def test_a_receivers_type_is_followed_across_a_workspace(parameters, body):
    text = f"use motor::*; fn main({parameters}) {{ {body} }}"
    found = Resolved({**WORKSPACE, "app/src/main.rs": text}).callees("app/src/main.rs::main")
    assert {target for target in found if target.endswith("start")} == {"parts/src/engine/mod.rs::Engine.start"}


def test_paths_start_from_the_crate_the_parent_or_an_inline_module():
    resolved = Resolved(
        {
            "Cargo.toml": '[package]\nname = "shop"',
            "src/lib.rs": 'mod a; #[path = "odd.rs"] mod b; mod run; pub use run::run; fn top() {}',
            "src/run.rs": "pub fn run() {}",
            "src/odd.rs": "pub fn odd() {}",
            "src/a.rs": "mod deep; fn near() {}",
            "src/a/deep.rs": """
                use crate::b::odd;
                use serde::Serialize;
                fn own() {}
                mod tests {
                    use super::super::near;
                    fn all() { super::own(); near(); crate::top(); super::odd(); crate::run() }
                }
                """,
            "tests/it.rs": "fn check() { shop::run() }",
        }
    )
    assert resolved.callees("src/a/deep.rs::tests.all") == {
        *("src/a/deep.rs::own", "src/a.rs::near", "src/lib.rs::top", "src/odd.rs::odd", "src/run.rs::run")
    }
    assert resolved.callees("tests/it.rs::check") == {"src/run.rs::run"}
    assert resolved.imports("src/a/deep.rs") == {
        ("crate::b", "src/odd.rs"),
        ("serde", "outside"),
        ("super", "src/a.rs"),
    }


def test_a_bound_leads_to_the_trait_and_only_its_implementations_override():
    resolved = Resolved(
        {
            "src/lib.rs": """
                trait Run { fn run(&self); }
                struct A;
                impl A { fn run(&self) {} }
                impl Run for A { fn run(&self) {} }
                impl Run for String { fn run(&self) {} }
                fn generic<T>(t: T) where T: Run + Send { t.run() }
                fn concrete(a: A) { a.run() }
                """
        }
    )
    assert resolved.callees("src/lib.rs::generic") == {"src/lib.rs::Run.run"}
    assert resolved.callees("src/lib.rs::concrete") == {"src/lib.rs::A.run"}
    assert resolved.inheritance() == {
        ("src/lib.rs::A", "implements", "src/lib.rs::Run"),
        ("src/lib.rs", "implements", "src/lib.rs::Run"),
        ("src/lib.rs::A.run#2", "overrides", "src/lib.rs::Run.run"),
        ("src/lib.rs::String.run", "overrides", "src/lib.rs::Run.run"),
    }


@pytest.mark.parametrize(
    ("call", "targets"),
    [("A::from(b)", {"A.from#2"}), ("String::from(b)", {"String.from"}), ('String::from("x")', set())],
)
def test_an_argument_chooses_among_implementations_of_one_trait(call, targets):
    text = f"""
        struct A; struct B;
        impl From<bool> for A {{ fn from(x: bool) -> A {{ A }} }}
        impl From<B> for A {{ fn from(x: B) -> A {{ A }} }}
        impl From<B> for String {{ fn from(x: B) -> String {{ todo!() }} }}
        fn f(b: B) {{ {call}; }}
        """
    assert Resolved({"lib.rs": text}).callees("lib.rs::f") == {f"lib.rs::{key}" for key in targets}


def test_macros_and_functions_of_one_name_are_told_apart():
    resolved = Resolved(
        {
            "src/lib.rs": "macro_rules! fail { () => {} } macro_rules! write { () => {} } mod a;",
            "src/a.rs": """
                fn fail() {}
                cfg_rt! { fn format() {} }
                fn f(v: Vec<u8>) { fail!(); format!("a"); write!(v, "a"); v.format(); }
                fn g() { fail(); format() }
                """,
        }
    )
    assert resolved.callees("src/a.rs::f") == {"src/lib.rs::fail"}
    assert resolved.callees("src/a.rs::g") == {"src/a.rs::fail", "src/a.rs::format"}


def test_a_definition_has_its_doc_visibility_and_complexity():
    text = """
        pub struct A { size: u8 }
        impl A {
            /// Reads.
            #[inline]
            pub(crate) fn read(&self) -> io::Result<u8> { if a && b { c()?; } }
            pub const MAX: u8 = 1;
        }
        """
    found = {one.key: one for one in facts_of("a.rs", text).definitions}
    assert [(key, one.kind, one.visibility, one.parent) for key, one in found.items()] == [
        ("A", "struct", "public", None),
        ("A.size", "field", "private", "A"),
        ("A.read", "method", "internal", "A"),
        ("A.MAX", "constant", "public", "A"),
    ]
    read = found["A.read"]
    assert (read.start_line, read.line, read.doc, read.complexity) == (3, 5, "Reads.", 4)
    assert read.signature == "pub(crate) fn read(&self) -> io::Result<u8>"


def test_a_broken_manifest_leaves_cargos_default_layout():
    files = {"Cargo.toml": "[package", "src/lib.rs": "mod a; fn f() {}", "src/a.rs": "fn g() { crate::f() }"}
    assert Resolved(files).callees("src/a.rs::g") == {"src/lib.rs::f"}


TOKENS = st.recursive(
    st.sampled_from(["a", "f(a)", ",", ";", "=>", "\n", '"m!("', "fn g() {}", "// c\n"]),
    lambda inner: st.builds(
        lambda shape, items: shape % " ".join(items),
        st.sampled_from(["m!(%s)", "m![%s]", "m!{%s}"]),
        st.lists(inner, max_size=4),
    ),
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(TOKENS)
def test_opening_macros_adds_no_error_and_moves_no_line(tokens):
    text = f"m!{{ {tokens} }}\nfn f() {{ m!({tokens}); }}\nfn last() {{}}"
    facts = facts_of("a.rs", text)
    assert not facts.problems
    assert (facts.definitions[-1].key, facts.definitions[-1].line) == ("last", text.count("\n") + 1)
