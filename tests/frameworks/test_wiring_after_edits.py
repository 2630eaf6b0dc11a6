"""The framework steps keep what they found. Each edit here reaches it by another kind of read."""

from librarian.engine.refresh import refresh
from librarian.repositories import checkouts
from librarian.store.home import Home
from librarian.store.snapshots import open_snapshot
from tests.harness import Project

TABLES = ("route_search", "routes", "route_clients", "entry_points", "framework_links", "models", "setting_places")
FILES = {
    "requirements.txt": "flask\ndjango\n",
    "web.py": """
        from flask import Flask, render_template
        from prefixes import PREFIX
        app = Flask(__name__)
        @app.route(PREFIX + "/orders")
        def orders():
            return render_template("orders.html")
    """,
    "prefixes.py": 'PREFIX = "/v1"\n',
    "test_web.py": 'def test_orders(client):\n    client.get("/v2/orders")\n',
    "environment.py": "import os\ndef setting(name):\n    return os.environ.get(name)\n",
    "shop/models.py": """
        from django.db import models
        class Order(models.Model):
            total = models.IntegerField()
    """,
    "queries.py": """
        from shop.models import Order
        def newest():
            return Order.objects.filter(total=1)
    """,
    "report.py": """
        from queries import newest
        from shop.models import Order
        def report():
            return newest().total
    """,
    "aliases.py": "from elsewhere import setting\n",
    "mail.py": 'from aliases import setting\ndef send():\n    return setting("MAIL_HOST")\n',
    "receipt.py": "def show(order):\n    return order.note\n",
    "static/widget.js": "function widget() {}\n",
    "lookups.py": """
        from shop.models import Order
        def sorted_by(name):
            return Order.objects.order_by(name)
    """,
    "pages.py": """
        from late import LATE
        from web import app
        @app.route(LATE)
        def late(): ...
        @app.route("/<any>/one")
        def one(any): ...
        @app.route("/<any>/two")
        def two(any): ...
        @app.route("/shop/<id>")
        def item(id): ...
    """,
    "ui/urls.js": 'export function url() {\n  return "/v1/none";\n}\nexport function unused() {\n  return 1;\n}\n',
    "ui/index.js": "".join(f'export * from "./part{number}";\n' for number in range(5)) + 'export * from "./urls";\n',
    **{f"ui/part{number}.js": f"export const part{number} = 1;\n" for number in range(5)},
    "ui/load.js": 'import { url } from "./index";\nexport function load() {\n  return fetch(url());\n}\n',
    "ui/save.js": 'import axios from "axios";\nexport function save() {\n  return axios.get("/7");\n}\n',
    # So many that the resolver stores an edit apart from the rest of its memory.
    **{f"plain_{number}.py": f"def plain():\n    return {number}\n" for number in range(60)},
}
USES = "SELECT source || ' ' || split_part(target, ':', -1) FROM (SELECT unnest(uses, recursive := true) FROM models)"
SETTINGS = "SELECT name FROM setting_places"
ASKED = "SELECT client || ' ' || url FROM route_clients"


def replaced(path, old, new):
    return {path: FILES[path].replace(old, new)}


# By the read that must notice it: an edit, a query, and a value that the edit adds to its answer.
EDITS = {
    "a file that was followed": (
        {"prefixes.py": 'PREFIX = "/v2"\n'},
        "SELECT client FROM route_clients",
        "test_web.py::test_orders",
    ),
    "sites": ({"plain_1.py": 'import os\nos.getenv("PORT")\n'}, SETTINGS, "PORT"),
    "calls": ({"plain_2.py": 'from environment import setting\nsetting("WORKERS")\n'}, SETTINGS, "WORKERS"),
    "resolutions": ({"aliases.py": "from environment import setting\n"}, SETTINGS, "MAIL_HOST"),
    "a search of texts": (
        {"plain_3.py": 'def raw():\n    return "SELECT total FROM shop_order"\n'},
        USES,
        "plain_3.py::raw shop_order.total",
    ),
    "another file's result": (replaced("queries.py", "filter", "get"), USES, "report.py::report shop_order.total"),
    "the tables": (
        replaced("shop/models.py", "total = ", "note = models.TextField()\n            total = "),
        USES,
        "receipt.py::show shop_order.note",
    ),
    "a query": (
        {"plain_4.py": "from shop import models\nclass Rush(models.Order):\n    pass\n"},
        "SELECT model_name FROM models",
        "Rush",
    ),
    "paths": ({"templates/orders.html": "<p></p>"}, "SELECT target FROM framework_links", "templates/orders.html"),
    "a caller's argument": (
        {"plain_5.py": 'from lookups import sorted_by\ndef cheapest():\n    return sorted_by("total")\n'},
        USES,
        "plain_5.py::cheapest shop_order.total",
    ),
    "a script's function": (replaced("ui/urls.js", "none", "one"), ASKED, "ui/load.js::load /{any}/one"),
    "a script's exports": (
        {"ui/part0.js": 'export const url = () => "/v1/two";\n'},
        ASKED,
        "ui/load.js::load /{any}/two",
    ),
    "a script that sets up a client": (
        {"ui/app.js": 'import axios from "axios";\naxios.defaults.baseURL = "/shop";\naxios.get("/one");\n'},
        ASKED,
        "ui/save.js::save /shop/{id}",
    ),
    "a missing file": (
        {"late.py": 'LATE = "/late"\n'},
        "SELECT url FROM routes",
        "/late",
    ),
    "a banner": ({"static/widget.js": "/*! Widget v1.2.3, MIT license */\n"}, "SELECT role FROM files", "vendored"),
}


def registered(project):
    with project.environment():
        home = Home.from_environment()
        home.create()
        checkouts.register(home, str(project.root), False, lambda _: None)
    wired(project)
    return project


def wired(project):
    return refresh(project.repository, lambda _: None, threads=1, tables=TABLES).work["wired"]


def answer(project, query):
    with open_snapshot(project.repository, TABLES) as snapshot:
        return snapshot.db.tuples(query)


def test_an_edit_runs_only_the_readers_that_it_can_affect_and_all_of_those(tmp_path):
    project = Project.create(tmp_path / "project", tmp_path / "home")
    project.commit(FILES)
    registered(project)
    assert wired(project.write({"plain_0.py": "def plain():\n    print(1)\n    return 0\n"})) == 0
    # The search for scripts' requests starts again, but it runs none of them.
    assert wired(project.write(replaced("ui/urls.js", "return 1", "alert(1);\n  return 1"))) == 1
    assert wired(project.write({"notes.md": "A new file.\n"})) == 0

    for read, (files, query, added) in EDITS.items():
        assert (added,) not in answer(project, query), read
        wired(project.write(files))
        assert (added,) in answer(project, query), read

    wired(project.write({"plain_2.py": FILES["plain_2.py"], "plain_3.py": FILES["plain_3.py"]}))
    fresh = registered(Project(project.root, tmp_path / "fresh"))
    for table in (*TABLES, "files", "resolutions"):
        assert answer(project, f"FROM {table} ORDER BY ALL") == answer(fresh, f"FROM {table} ORDER BY ALL"), table
