"""The search for routes says where it stopped early, and odd code does not stop the build."""

import pytest

from librarian.frameworks.flask import routes as flask
from tests.harness import Project

APPLICATIONS = {
    "node/app.js": "const app = require('express')()\napp.get('/js', (request, response) => response.end())\n",
    "go/go.mod": "module harbour\n",
    "go/main.go": """
        package main
        import (
            "net/http"
            "github.com/julienschmidt/httprouter"
            "github.com/justinas/alice"
            "github.com/urfave/negroni"
        )
        func show(w http.ResponseWriter, r *http.Request) {}
        func boat(w http.ResponseWriter, r *http.Request, _ httprouter.Params) {}
        func crew(next http.Handler) http.Handler {
            return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
                if r.Header.Get("Key") == "" {
                    w.WriteHeader(http.StatusUnauthorized)
                    return
                }
                next.ServeHTTP(w, r)
            })
        }
        func timed(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) { next(w, r) }
        func main() {
            router := httprouter.New()
            router.GET("/boats/:id", boat)
            router.Handler(http.MethodPost, "/log", alice.New(crew).ThenFunc(show))
            n := negroni.New()
            n.Use(negroni.HandlerFunc(timed))
            n.UseHandler(router)
            http.ListenAndServe(":80", n)
        }
    """,
    "docks/berths.py": """
        from ninja import Router
        router = Router()
        @router.get("/{int:id}")
        def dock(request, id): ...
    """,
    "docks/urls.py": """
        from django.urls import path
        from ninja import NinjaAPI
        from berths import router
        api = NinjaAPI()
        api.add_router("/docks", router)
        urlpatterns = [path("api/", api.urls)]
    """,
    "smorest/app.py": """
        from flask import Flask
        from flask.views import MethodView
        from flask_smorest import Api, Blueprint
        app = Flask(__name__)
        api = Api(app)
        tides = Blueprint("tides", "tides", url_prefix="/tides")
        @tides.route("/<day>")
        class Tide(MethodView):
            @tides.response(200)
            def get(self, day): ...
        api.register_blueprint(tides)
    """,
    "rails/config/routes.rb": "Rails.application.routes.draw do\n  get '/rb', to: redirect('/')\nend\n",
    "laravel/routes/web.php": "<?php\nRoute::get('/php', fn () => 1);\n",
}
CHAIN = "const app = require('express')()\napp" + "".join(f"\n.get('/chain{n}', f)" for n in range(100))
EXPRESS, RUBY, DEEP = "const app = require('express')();", "Rails.application.routes.draw do\n", 150
ODD = {
    "odd/chain.js": CHAIN,
    "odd/loop.js": f"{EXPRESS} const a = []; a.push(a); const o = {{}}; o.o = o; Object.assign(o, o);"
    "app.use(a, o, app); app.use(); app.get(); app.route(); app.get(a, ...o); new URL(); [].join().concat();"
    "class A extends A {}; new A().x(); export * from './loop'; app.get('/odd/js', f)",
    "odd/nested.js": EXPRESS + "a.forEach(function () {\n" * DEEP + "app.get('/x', f)" + "})\n" * DEEP,
    **{f"odd/m{n}.js": f"module.exports = {{ ...require('./m{n + 1}') }}" for n in range(60)},
    "odd/chained.js": f"{EXPRESS} app.get(require('./m0').path, f)",
    "odd/main.go": 'package main\nimport "net/http"\nvar a, b = b, a\nfunc f(m *http.ServeMux) { f(m)\n'
    'm.Handle("/v1/", http.StripPrefix("/v1", m))\n'
    'for range []int{} {}; x := append(); _ = []T{{}, {a: b}}; m.HandleFunc(a, nil); m.HandleFunc("/odd/go", f) }',
    "odd/config/routes.rb": f"{RUBY}def again = again\nagain\nresources\nresource nil\nget\n"
    "get nil => nil\nmatch [], via: 1\n"
    "scope({}, [])\nnamespace\nmount\nconcerns :none\nconcern(:c) { concerns :c }\nconcerns :c\nroot({})\ndraw\n"
    "member { get 1 }\ndevise_for\nresources :a, only: {}, path_names: 1, param: [], as: {}, module: []\n"
    "get '/odd/rb', to: redirect('/')\nend\n",
    "odd/routes/web.php": "<?php\nRoute::macro('m', fn () => Route::m()); Route::m(); Route::get(); Route::group();\n"
    "Route::match(1, [], []); Route::resource([], [], 1)->only()->names(1)->parameters(1); Route::resources(1);\n"
    "Route::prefix([])->name([])->controller([])->namespace(1)->domain([])->middleware([[]])->get('/x', 'y');\n"
    "Route::get('/y', [[], []])->name()->middleware(); require __FILE__; Route::get('/odd/php', fn () => 1);\n",
}


def indexed(folder, files):
    project = Project.create(folder / "app", folder / "home")
    project.commit(files)
    project.refresh()
    return project


def stops(project):
    """Each high gap about missing routes, with its files."""
    return dict(
        project.rows("SELECT missing, subjects FROM gaps WHERE missing LIKE 'Routes may be%' AND severity = 'high'")
    )


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("limits"), APPLICATIONS | ODD)


def test_the_smaller_routers_give_whole_paths_with_their_middleware(project):
    query = "SELECT method || ' ' || url, split_part(handler, '::', 2), middleware, guards FROM routes"
    rows = project.rows(f"{query} WHERE regexp_matches(path, '^(go|docks|smorest)/')")
    assert {route: rest for route, *rest in rows} == {
        "GET /boats/{id}": ["boat", ["timed"], []],
        "POST /log": ["show", ["timed", "crew"], ["crew"]],
        "GET /api/docks/{id}": ["dock", [], []],
        "GET /tides/{day}": ["Tide.get", ["response"], []],
    }


def test_odd_code_keeps_the_routes_after_it_and_only_what_is_too_deep_is_a_gap(project):
    assert {"/odd/js", "/odd/go", "/v1/odd/go", "/odd/rb", "/odd/php"} <= set(project.column("SELECT url FROM routes"))
    [paths] = stops(project).values()
    assert "odd/chain.js" in paths
    assert APPLICATIONS.keys().isdisjoint(paths)


def test_a_reached_limit_or_a_failed_reader_is_a_high_gap_of_the_api_map(tmp_path, monkeypatch):
    for limit in ("javascript.interpreter.MAX_STEPS", "net_http.expressions.MAX_STEPS", "wiring.scripts.MAX_STEPS"):
        monkeypatch.setattr(f"librarian.frameworks.{limit}", 3)
    monkeypatch.setattr("librarian.frameworks.wiring.python.program._STEPS", 3)
    monkeypatch.setattr(flask, "program_of", lambda _: [][0])
    project = indexed(tmp_path, APPLICATIONS)
    found = stops(project)
    assert found.pop("Routes may be missing: Librarian's reader for flask failed with IndexError.") == []
    assert list(found.values()) == [sorted(APPLICATIONS.keys() - {"go/go.mod"})]
    assert next(iter(found)) in str(project.json("map", "api")["gaps"])
