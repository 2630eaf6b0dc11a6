import pytest
from resolving import Resolved

MODULES = {
    "go.work": "use (\n./app\n./lib\n)",
    "app/go.mod": "module example.com/app",
    "lib/go.mod": "module example.com/lib/v2",
    "lib/engine.go": """
        package lib
        type Engine struct{}
        type Car struct {
            *Engine
            Spare, Other Engine
            All map[string][]*Engine
        }
        type Fleet []*Engine
        type Box[T any] struct{ v T }
        func (b Box[V]) Get() V { return b.v }
        func Open() (*Engine, error) { return nil, nil }
        func Pick[T any](a T) *Engine { return nil }
        """,
    "lib/start.go": "package lib\nfunc (e *Engine) Start() {}",
    "lib/other/engine.go": "package other\ntype Engine struct{}\nfunc (e *Engine) Start() {}",
}


@pytest.mark.parametrize(
    "statement",
    [
        "car.Start()",
        "car.Engine.Start()",
        "car.Other.Start()",
        "e, err := lib.Open(); e.Start()",
        "lib := &lib.Engine{}; lib.Start()",
        "var e = new(lib.Engine); e.Start()",
        'for _, e := range car.All["a"] { e.Start() }',
        "for _, e := range fleet { e.Start() }",
        "if e, ok := x.(*lib.Engine); ok { e.Start() }",
        "switch e := x.(type) { case *lib.Engine: e.Start() }",
        "box.Get().Start()",
        "lib.Pick[int](1).Start()",
        "go func() { car.Start() }()",
    ],
)
def test_a_receivers_type_is_followed_across_a_workspace(statement):
    header = 'package main\nimport "example.com/lib/v2"\n'
    text = header + f"func use(car *lib.Car, fleet lib.Fleet, box lib.Box[lib.Engine], x any) {{ {statement} }}"
    found = Resolved({**MODULES, "app/main.go": text}).callees("app/main.go::use")
    assert {target for target in found if target.endswith("Start")} == {"lib/start.go::Engine.Start"}


def test_an_import_leads_to_the_files_of_the_package_that_are_used():
    text = 'package main\nimport (\n"fmt"\nl "example.com/lib/v2"\n)\nfunc main() { fmt.Println(l.Open()) }'
    project = Resolved({**MODULES, "app/main.go": text})
    assert project.imports("app/main.go") == {("fmt", "outside"), ("example.com/lib/v2", "lib/engine.go")}
    assert project.rules("app/main.go::main") == {"Println": "outside", "lib/engine.go::Open": "import"}


def test_files_of_a_directory_share_names_and_a_conversion_is_no_call():
    files = {
        "a/x.go": "package main\nfunc main() { run(ID(1)) }",
        "a/y.go": "package main\ntype ID int\nfunc run(id ID) {}",
        "b/y.go": "package main\nfunc run() {}",
    }
    project = Resolved(files)
    assert project.rules("a/x.go::main") == {"a/y.go::run": "package"}
    assert ("type", "a/x.go::main") in project.references("a/y.go::ID")


def test_having_an_interfaces_methods_is_implementing_it():
    text = """
        package a
        type Store interface { Load(key string) int; Save() }
        type Disk struct{}
        func (Disk) Load(name string) int { return 0 }
        func (Disk) Save() {}
        type Half struct{}
        func (Half) Load(key string) int { return 0 }
        """
    assert Resolved({"a.go": text}).inheritance() == {
        ("a.go::Disk", "implements", "a.go::Store"),
        ("a.go::Disk.Load", "overrides", "a.go::Store.Load"),
        ("a.go::Disk.Save", "overrides", "a.go::Store.Save"),
    }
