import json

import pytest
from resolving import Resolved

TARGET = {"src/lib/math.ts": "export function add() {}\nexport default function main() {}\nfunction hidden() {}"}


@pytest.mark.parametrize(
    ("index", "text"),
    [
        ("", "import { add } from './lib/math.js'; add()"),
        ("", "import * as m from './lib/math'; m.add()"),
        ("", "const { add: plus } = require('./lib/math'); plus()"),
        ("", "(await import('./lib/math')).add()"),
        ("export * from './math'", "import { add } from './lib'; add()"),
        ("export { add as plus } from './math'", "import { plus } from './lib'; plus()"),
        ("export * as math from './math'", "import { math } from './lib'; math.add()"),
        ("import { add } from './math'; export default add", "import plus from './lib'; plus()"),
        ("import { add } from './math'; export { add as plus }", "import { plus } from './lib'; plus()"),
        ("const { add } = require('./math'); module.exports = { add }", "const m = require('./lib'); m.add()"),
    ],
)
def test_every_form_of_import_leads_to_the_definition(index, text):
    project = Resolved({**TARGET, "src/lib/index.ts": index, "src/a.ts": text})
    assert project.callees("src/a.ts") == {"src/lib/math.ts::add"}


def test_only_what_is_exported_is_passed_on():
    files = {"src/lib/index.ts": "export * from './math'", "src/a.ts": "import { hidden } from './lib'; hidden()"}
    assert Resolved({**TARGET, **files}).rules("src/a.ts") == {"hidden": "unresolved"}


def test_paths_come_through_extends_with_comments():
    files = {
        "config/shared.json": '{ /**/"compilerOptions": {"baseUrl": "..", "paths": {"@/*": ["src/*"],},} // b\n}',
        "tsconfig.json": '{ "extends": ["./config/shared", "./tsconfig.json"] }',
        "src/a.ts": "import main from '@/lib/math'; import { add } from 'src/lib/math'; import 'react'; main(); add()",
    }
    project = Resolved({**TARGET, **files})
    assert project.callees("src/a.ts") == {"src/lib/math.ts::main", "src/lib/math.ts::add"}
    assert ("react", "outside") in project.imports("src/a.ts")


@pytest.mark.parametrize(
    ("manifest", "module"),
    [
        ({"main": "dist/math.js"}, "@shop/core"),
        ({"exports": {"import": {"types": "./dist/math.d.ts"}}}, "@shop/core"),
        ({"exports": {"./tools/*": "./src/*.ts"}}, "@shop/core/tools/math"),
    ],
)
def test_a_package_of_the_workspace_leads_to_its_source(manifest, module):
    files = {
        "packages/core/package.json": json.dumps({"name": "@shop/core", **manifest}),
        "packages/core/src/math.ts": "export const add = () => 1",
        "apps/web/a.js": f"import {{ add }} from '{module}'; add()",
    }
    assert Resolved(files).callees("apps/web/a.js") == {"packages/core/src/math.ts::add"}


@pytest.mark.parametrize("config", ["[", "[]", '{"extends": 1, "compilerOptions": {"paths": {"*": 3}, "baseUrl": []}}'])
def test_a_broken_configuration_maps_nothing(config):
    project = Resolved({"tsconfig.json": config, "package.json": config, "a.ts": "import 'x'; import '#y'"})
    assert project.imports("a.ts") == {("x", "outside"), ("#y", "outside")}


MODEL = """
    class Engine { start() {} map() {} }
    class Decoy { start() {} }
    interface Box<T> { value: T }
    type Handler = (engine: Engine) => void
    function on(handler: Handler) {}
    async function load(): Promise<Engine> {}
    function create() { return { engine: new Engine() } }
    class Car { constructor(private main: Engine) {} get current() { return this.main } }
    async function use(car: Car, box: Box<Engine>, all: Engine[], named: Map<string, Engine>, thing) {
    """


@pytest.mark.parametrize(
    "statement",
    [
        "new Engine().start()",
        "car.main?.start()",
        "car.current.start()",
        "box.value.start()",
        "all.map((e) => e.start())",
        "for (const [, e] of named) e.start()",
        "named.get('a')!.start()",
        "(await load()).start()",
        "const { engine } = create(); engine.start()",
        "on((e) => e.start())",
        "const h: Handler = (e) => e.start(); h",
        "let e; e = new Engine(); e.start()",
        "(thing as Engine).start()",
    ],
)
def test_a_receivers_type_is_followed(statement):
    project = Resolved({"m.ts": MODEL + statement + "}"})
    methods = {
        target
        for source in ("m.ts::use", "m.ts::use.h")
        for target in project.callees(source)
        if target.endswith(("start", "map"))
    }
    assert methods == {"m.ts::Engine.start"}


def test_this_is_the_class_in_an_arrow_and_the_object_in_its_method():
    text = """
        class Base { constructor() {} stop() {} }
        class A extends Base {
          constructor() { super() }
          run() { return { stop() {}, a: () => this.stop(), b() { this.stop() } } }
        }
        """
    project = Resolved({"m.ts": text})
    assert project.callees("m.ts::A.constructor") == {"m.ts::Base.constructor"}
    assert project.callees("m.ts::A.run.a") == {"m.ts::Base.stop"}
    assert project.callees("m.ts::A.run.b") == {"m.ts::A.run.stop"}


def test_a_call_reaches_the_body_of_an_overloaded_function():
    text = "function f(a: string): void\nfunction f(a: number): void\nfunction f(a) {}\nf(1)"
    assert Resolved({"m.ts": text}).rules("m.ts") == {"m.ts::f#3": "scope"}


def test_an_element_calls_its_component():
    text = """
        const div = () => 1
        const Button = memo(() => label())
        function label() {}
        const App = () => <div><Button></Button></div>
        """
    project = Resolved({"m.jsx": text})
    assert project.callees("m.jsx::App") == {"m.jsx::Button"}
    assert project.callees("m.jsx::Button") == {"m.jsx::label"}


def test_methods_on_a_prototype_belong_to_its_function():
    text = """
        function Queue() {}
        Queue.prototype.take = function () { this.wait() }
        Queue.prototype.wait = function () {}
        new Queue().take()
        """
    project = Resolved({"m.js": text})
    assert project.callees("m.js") == {"m.js::Queue", "m.js::Queue.take"}
    assert project.callees("m.js::Queue.take") == {"m.js::Queue.wait"}


def test_exports_types_and_implementations_are_recorded():
    files = {
        "a.ts": "export interface Store { save(): void }",
        "index.ts": "export { Store } from './a'",
        "b.ts": "import { Store } from './index'\nclass Disk implements Store { save() {} }",
    }
    project = Resolved(files)
    assert project.references("a.ts::Store") == {("export", "index.ts"), ("import", "b.ts"), ("type", "b.ts::Disk")}
    assert project.inheritance() == {
        ("b.ts::Disk", "implements", "a.ts::Store"),
        ("b.ts::Disk.save", "overrides", "a.ts::Store.save"),
    }
