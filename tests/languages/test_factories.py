"""Calls through what a library makes: lazy modules, stores and containers."""

import pytest
from resolving import Resolved

PANES = "export default function Main() {}\nexport function Side() {}"


@pytest.mark.parametrize(
    ("made", "target"),
    [
        ("React.lazy(() => import('./panes'))", "Main"),
        ("dynamic(() => import('./panes').then((m) => m.Side), { ssr: false })", "Side"),
        ("lazy(() => import('./panes').then(({ Side }) => ({ default: Side })))", "Side"),
        ("lazy(async () => { const { Side } = await import('./panes'); return { default: Side } })", "Side"),
        ("defineAsyncComponent({ loader: () => import('./panes') })", "Main"),
    ],
)
def test_a_lazy_component_is_the_one_that_it_loads(made, target):
    project = Resolved({"panes.tsx": PANES, "a.tsx": f"const Pane = {made}\nfunction Shell() {{ return <Pane /> }}"})
    assert project.callees("a.tsx::Shell") == {f"panes.tsx::{target}"}


def test_a_router_and_a_callback_call_what_they_load():
    text = """
        import Home from './Home.vue'
        const routes = [{ path: '/', component: Home }, { path: '/a', component: () => import('./panes') }]
        const notRoutes = [{ component: Side }]
        function Side() {}
        function later() { import('./panes').then((m) => m.Side()) }
        """
    project = Resolved({"panes.tsx": PANES, "Home.vue": "<template><p /></template>", "a.ts": text})
    targets = {call.target for call in project.files["a.ts"].calls if call.target}
    assert targets == {"Home.vue", "panes.tsx::Main", "panes.tsx::Side"}


MANY = "".join(f"action{number}: () => 1, " for number in range(50))


@pytest.mark.parametrize(
    ("store", "use"),
    [
        ("const useA = create((set) => ({ n: 0, clear: () => set({}) }))", "useA.getState().clear()"),
        (f"const useA = create<A>()(devtools(persist(() => ({{ {MANY} clear() {{}} }}), {{}})))", "useA().clear()"),
        ("const useA = create(() => ({ clear() {} }))", "const go = useA((s) => s.clear); go()"),
        ("const useA = create(() => ({ to: { clear() {} } }))", "const { clear } = useA((s) => s.to); clear()"),
        ("const useA = defineStore('a', { actions: { clear() {} } })", "useA().clear()"),
        ("const useA = defineStore('a', () => { function clear() {}; return { clear } })", "useA().clear()"),
        ("const useA = createSlice({ reducers: { clear() {} } })", "useA.actions.clear()"),
        ("const { clear: useA } = createSlice({ reducers: { clear() {} } }).actions", "useA()"),
    ],
)
def test_an_action_of_a_store_is_called(store, use):
    user = f"import {{ useA }} from './store'\nfunction press() {{ {use} }}"
    found = Resolved({"store.ts": f"export {store}", "a.ts": user}).callees("a.ts::press")
    assert found - {"store.ts::useA"} == {"store.ts::useA.clear"}


def test_an_action_calls_another_through_get():
    project = Resolved({"a.ts": "const useA = create((set, get) => ({ a() {}, b: () => get().a() }))"})
    assert "a.ts::useA.a" in project.callees("a.ts::useA.b")


def test_a_factory_of_the_project_gives_what_it_returns():
    text = "class Box { run() {} }\nconst make = (f) => new Box()\nconst a = make(() => ({ run() {} }))\na.run()"
    assert Resolved({"a.ts": text}).callees("a.ts") == {"a.ts::make", "a.ts::Box.run"}


PHP = (
    "<?php class Roster { function post() {} } class Paper { function post() {} } function go($c, $app) { §->post(); }"
)
JAVA = "class Roster { void post() {} } class Paper { void post() {} } class A { void go(Context c) { §.post(); } }"
SCRIPT = "class Roster { post() {} } class Paper { post() {} } function go(moduleRef, cache) { §.post() }"


@pytest.mark.parametrize(
    ("path", "text", "look_up", "is_found"),
    [
        ("a.php", PHP, "app(Roster::class)", True),
        ("a.php", PHP, "resolve(Roster::class)", True),
        ("a.php", PHP, "app()->make(Roster::class)", True),
        ("a.php", PHP, "$app->get(Roster::class)", True),
        ("a.php", PHP, "$c->get(Roster::class)", False),
        ("A.java", JAVA, 'c.getBean("name", Roster.class)', True),
        ("A.cs", JAVA, "c.GetRequiredService<Roster>()", True),
        ("a.ts", SCRIPT, "inject(Roster)", True),
        ("a.ts", SCRIPT, "moduleRef.get<Roster>(Roster)", True),
        ("a.ts", SCRIPT, "cache.get(Roster)", False),
    ],
)
def test_a_container_gives_an_object_of_the_class_that_it_is_asked_for(path, text, look_up, is_found):
    project = Resolved({path: text.replace("§", look_up)})
    found = project.callees(f"{path}::go") | project.callees(f"{path}::A.go")
    assert found == ({f"{path}::Roster.post"} if is_found else set())
