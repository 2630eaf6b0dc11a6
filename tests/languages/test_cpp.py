import pytest
from resolving import Resolved, facts_of

LIBRARY = {
    "include/db/table.h": """
        namespace db {
        class DB_EXPORT Table {
         public:
          explicit Table(int size = 0);
          static Table* Open();
          void Put(int key, bool sync = false);
          void Put(const char* key);
          virtual void Flush();
         private:
          struct Rep;
          void Grow();
          Rep* rep_;
        };
        template <class T> struct Box { T& get(); T* operator->(); };
        int Version();
        }
        """,
    "src/table.cc": """
        #include "db/table.h"
        namespace db {
        struct Table::Rep { void Touch() {} };
        Table::Table(int size) {}
        Table* Table::Open() { return new Table; }
        void Table::Put(int key, bool sync) { Grow(); rep_->Touch(); Version(); }
        void Table::Put(const char* key) {}
        void Table::Flush() {}
        void Table::Grow() {}
        }
        int db::Version() { return 1; }
        """,
    "tools/other.cc": "namespace { struct Table { void Flush() {} }; }",
}


def using(statements):
    text = f'#include "db/table.h"\nusing namespace db;\nvoid use(Table& table, Box<Table> box) {{ {statements} }}'
    return Resolved({**LIBRARY, "main.cc": text}).callees("main.cc::use")


def test_members_have_their_kind_and_access():
    text = """
        namespace a::b {
        // Holds things.
        template <class T> class Bag : public Base {
          std::set<T> items;
         public:
          static const int kLimit = 3;
          Bag(const Bag&) = delete;
          ~Bag() {}
          bool operator ==(const Bag& other) const;
          operator bool() const { return true; }
          virtual void Clear() = 0;
          enum class Mode { kFast };
        };
        namespace { void Hidden() {} }
        using Ints = Bag<int>;
        }
        """
    found = {one.key.removeprefix("a::b."): one for one in facts_of("a.h", text).definitions}
    assert {key: (one.kind, one.visibility) for key, one in found.items()} == {
        "a::b": ("namespace", "public"),
        "Bag": ("class", "public"),
        "Bag.items": ("field", "private"),
        **dict.fromkeys(["Bag.kLimit", "Bag.Mode.kFast"], ("constant", "public")),
        **dict.fromkeys(["Bag.~Bag", "Bag.operator bool", "Bag.Clear"], ("method", "public")),
        "Bag.operator==": ("prototype", "public"),
        "Bag.Mode": ("enum", "public"),
        "Hidden": ("function", "private"),
        "Ints": ("type", "public"),
    }
    assert (found["Bag"].signature, found["Bag"].doc) == ("template <class T> class Bag : public Base", "Holds things.")


@pytest.mark.parametrize(
    "statements",
    [
        "table.Flush();",
        "db::Table::Open()->Flush();",
        "auto* opened = ::db::Table::Open(); (*opened).Flush();",
        "std::unique_ptr<Table> held; held->Flush();",
        "auto made = std::make_shared<Table>(); made->Flush();",
        "std::vector<Table*> all; for (auto& one : all) one->Flush();",
        "std::vector<Table> all[2]; all[0][1].Flush();",
        "std::map<int, Table> all; auto it = all.find(1); it->second.Flush();",
        "box.get().Flush();",
        "box->Flush();",
        "static_cast<Table*>(any)->Flush();",
        "auto later = [&](Table* given) { given->Flush(); };",
    ],
)
def test_a_receivers_type_leads_to_the_body_of_its_method(statements):
    assert {target for target in using(statements) if target.endswith("Flush")} == {"src/table.cc::db.Table.Flush"}


@pytest.mark.parametrize(
    ("statements", "targets"),
    [
        ("table.Put(1);", {"Put"}),
        ('table.Put("a");', {"Put#2"}),
        ("Table one;", {"Table"}),
        ("int size = 1; Table one(size);", {"Table"}),
        ("Table* none; Table& same = table; std::vector<Table>* all; all->Flush();", set()),
    ],
)
def test_overloads_default_arguments_and_constructors(statements, targets):
    assert using(statements) == {f"src/table.cc::db.Table.{name}" for name in targets}


def test_a_method_written_outside_its_class_sees_the_members_and_the_namespace():
    assert Resolved(LIBRARY).callees("src/table.cc::db.Table.Put") == {
        "src/table.cc::db.Table.Grow",
        "src/table.cc::db.Table.Rep.Touch",
        "src/table.cc::db.Version",
    }


def test_only_a_virtual_method_is_overridden_and_a_base_is_constructed():
    text = """
        #include "db/table.h"
        struct Log : db::Table {
          Log() : Table(1), size(2) {}
          void Flush() override { Table::Flush(); }
          void Grow() {}
          int size;
        };
        TEST_F(Log, Flushes) { Flush(); }
        """
    project = Resolved({**LIBRARY, "log.cc": text})
    assert project.inheritance() == {
        ("log.cc::Log", "extends", "include/db/table.h::db.Table"),
        ("log.cc::Log.Flush", "overrides", "src/table.cc::db.Table.Flush"),
    }
    assert project.rules("log.cc::Log.Log") == {"src/table.cc::db.Table.Table": "constructor"}
    assert project.callees("log.cc::Log.Flush") == {"src/table.cc::db.Table.Flush"}
    assert project.callees("log.cc::Log.Flushes") == {"log.cc::Log.Flush"}


def test_cpp_calls_c():
    files = {"a.h": "int add(int a);", "a.c": "int add(int a) {}", "b.cc": '#include "a.h"\nint f() { add(1); }'}
    assert Resolved(files).callees("b.cc::f") == {"a.c::add"}


@pytest.mark.parametrize(
    ("statement", "targets"),
    [
        ("a == b", {"n.Key.operator=="}),
        ("a[1]", {"n.Key.operator[]"}),
        ("*p == a", {"n.Key.operator=="}),
        ("out << a << 1", {"n.operator<<", "n.operator<<#2"}),
        ("p == &a; p[1]; 1 << 2; a + b", set()),
    ],
)
def test_an_operator_is_a_call_only_where_the_project_overloads_it(statement, targets):
    text = f"""
        namespace n {{
        struct Key {{ bool operator==(const Key& other) {{}} int operator[](int at) {{}} }};
        struct Out {{}};
        Out& operator<<(Out& out, const Key& key) {{}}
        Out& operator<<(Out& out, int number) {{}}
        }}
        void use(n::Key a, n::Key& b, n::Key* p, n::Out out) {{ {statement}; }}
        """
    assert Resolved({"a.cc": text}).rules("a.cc::use") == {f"a.cc::{key}": "operator" for key in targets}


def test_a_function_is_found_in_its_arguments_namespace():
    text = (
        "namespace n {\nclass N_API Key; class Key {}; void drop(Key* key) {} }\nvoid use(n::Key* key) { drop(key); }"
    )
    project = Resolved({"a.cc": text})
    assert project.callees("a.cc::use") == {"a.cc::n.drop"}
    assert [one.key for one in project.facts["a.cc"].definitions] == ["n", "n.Key", "n.drop", "use"]


@pytest.mark.parametrize("step", ["[0]", ".second", ".begin()->x"])
def test_a_long_chain_does_not_hide_the_next_call(step):
    assert using(f"table{step * 60}.Grow(); table.Flush();") == {"src/table.cc::db.Table.Flush"}


def test_a_copy_that_the_compiler_supplies_calls_no_other_constructor():
    text = "struct Key { Key() {} };\nvoid use(Key key) { new Key(key); }"
    assert Resolved({"a.cc": text}).callees("a.cc::use") == {"a.cc::Key"}
