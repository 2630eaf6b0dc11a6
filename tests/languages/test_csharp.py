import pytest
from resolving import Resolved, facts_of

LIBRARY = {
    "lib/Engine.cs": """
        namespace Shop.Lib {
            public partial class Engine {
                public Engine Spare { get; }
                public static Task<Engine> MakeAsync() => null;
                public static T Find<T>() => default;
                public static void With(Action<Engine> use) {}
            }
        }
        """,
    "lib/Engine.Start.cs": "namespace Shop.Lib; public partial class Engine { public void Start() {} }",
    "other/Engine.cs": "namespace Other; public class Engine { public void Start() {} }",
}
START = {"lib/Engine.Start.cs::Engine.Start"}


def starts(files, source="app/A.cs::A.Use"):
    return {target for target in Resolved({**LIBRARY, **files}).callees(source) if target.endswith("Start")}


@pytest.mark.parametrize(
    "statement",
    [
        "new Engine().Spare?.Spare.Start();",
        "Engine e = new(); e.Start();",
        "(await Engine.MakeAsync().ConfigureAwait(false)).Start();",
        "Engine.Find<Engine>().Start();",
        "Engine.With(e => e.Start());",
        "List<Engine> all = null; all.Where(e => true).Select(e => e.Spare).First().Start();",
        "Dictionary<int, Engine> all = null; foreach (var pair in all) pair.Value.Start();",
        "Dictionary<int, Engine> all = null; if (all.TryGetValue(1, out var e)) e.Start();",
        "if (this is Engine e) e.Start();",
        "var (n, e) = (1, new Engine()); e.Start();",
    ],
)
def test_a_receivers_type_is_followed_into_a_partial_class(statement):
    assert starts({"app/A.cs": f"using Shop.Lib; class A {{ async void Use() {{ {statement} }} }}"}) == START


@pytest.mark.parametrize(
    ("header", "others", "expected"),
    [
        ("namespace Shop.Lib.Inner;", {}, START),
        ("namespace Shop; using Lib;", {}, START),
        ("using Engine = Shop.Lib.Engine;", {}, START),
        ("", {"app/Usings.cs": "global using Shop.Lib;"}, START),
        ("", {"app/App.csproj": '<Project><Using Include="Shop.Lib" /></Project>'}, START),
        ("", {"app/App.csproj": "", "two/Two.csproj": "", "two/Usings.cs": "global using Shop.Lib;"}, set()),
    ],
)
def test_a_type_is_seen_through_namespaces_and_the_usings_of_its_project(header, others, expected):
    assert starts({"app/A.cs": f"{header} class A {{ void Use(Engine e) {{ e.Start(); }} }}", **others}) == expected


@pytest.mark.parametrize(
    ("call", "key"),
    [
        ("a.F()", "A.F"),
        ("a.F(1)", "A.F#2"),
        ("a.F((int?)1)", "A.F#3"),
        ("a.F(x => true)", "A.F#4"),
        ("a.F((x, y) => true)", "A.F#5"),
        ("a.F(1, 2)", "More.F"),
        ("More.F(a, 1, 2)", "More.F"),
        ('"s".F()', "More.F#2"),
        ("(1).F()", None),
        ("a.ToString()", None),
    ],
)
def test_arguments_choose_among_methods_and_extension_methods(call, key):
    text = f"""
        class A {{
            public void F() {{}} public void F(int a) {{}} public void F(int? a) {{}}
            public void F(Func<A, bool> f) {{}} public void F(Func<A, A, bool> f) {{}}
            public string ToString(int format) => "";
        }}
        static class More {{ static void F(this A a, int b, int c) {{}} static void F(this string s) {{}} }}
        class B {{ void Use(A a) {{ {call}; }} }}
        """
    assert Resolved({"A.cs": text}).callees("A.cs::B.Use") == ({f"A.cs::{key}"} if key else set())


def test_types_that_differ_in_their_type_parameters_are_two():
    resolved = Resolved(
        {
            "Box.cs": "interface IBox { void Open(); } class Box : IBox { public Box(int a) {} void IBox.Open() {} }",
            "BoxOfT.cs": "class Box<T> : Box { public Box() : base(1) {} object Copy() => new Box<T>(); }",
        }
    )
    assert resolved.callees("BoxOfT.cs::Box.Box") == {"Box.cs::Box.Box"}
    assert resolved.callees("BoxOfT.cs::Box.Copy") == {"BoxOfT.cs::Box.Box"}
    assert resolved.inheritance() == {
        ("Box.cs::Box", "implements", "Box.cs::IBox"),
        ("Box.cs::Box.Open", "overrides", "Box.cs::IBox.Open"),
        ("BoxOfT.cs::Box", "extends", "Box.cs::Box"),
    }


def test_attributes_properties_and_types_are_references():
    text = """
        class MarkAttribute {} class Item { public int Size { get; set; } }
        class A { [Mark] List<Item> Use() { var item = new Item { Size = 1 }; } }
        """
    resolved = Resolved({"A.cs": text})
    assert resolved.references("A.cs::MarkAttribute") == {("type", "A.cs::A.Use")}
    assert ("type", "A.cs::A.Use") in resolved.references("A.cs::Item")
    assert resolved.references("A.cs::Item.Size") == {("value", "A.cs::A.Use")}


def test_every_branch_of_a_condition_is_read_where_it_can_be():
    text = """
        namespace N {
        #if OLD
        class A : B
        #else
        class A : C
        #endif
        {
        #if OLD
            const int Old = 1;
        #else
            /// <summary>Uses <see cref="Old"/>.</summary>
            protected int New(bool a) => a ? 1 : 2;
        #endif
        } }
        """
    facts = facts_of("A.cs", text)
    assert not facts.problems
    assert [(one.key, one.kind, one.visibility, one.doc, one.complexity) for one in facts.definitions] == [
        ("A", "class", "internal", "", 0),
        ("A.Old", "constant", "private", "", 0),
        ("A.New", "method", "protected", "Uses Old.", 2),
    ]
    assert facts.definitions[-1].line == 12
