"""What applications have and libraries lack: migrations, copied assets, served pages and many small packages."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.features.code.components import Codebase, discover
from librarian.features.code.graphs import Edge
from librarian.features.history.comments import find_comments
from librarian.features.history.pages import read_page
from librarian.sources.libraries import copied
from tests.harness import Project

BANNER = "/*!\n * {} v3.4.1\n * Licensed under MIT\n */\n"
WHY = "// Reset the margin because old browsers add one.\n"
LOOP = "import requests\ndef {}(urls):\n    for url in urls:\n        requests.get(url)\n"
JAVA = "src/main/java/org/acme/samples/shop"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    project = Project.create(folder / "project", folder / "home")
    project.commit(
        {
            "README.md": "# Shop\n## Features\n### Orders\n- Gift wrapping\n### Planned\n- Drones\n"
            "## Reporting bugs and new features\n- Be kind\n\nCopy `conf/.env`, and see `shop.sqlite`.\n",
            ".gitignore": ".env\n*.sqlite\n/conf/local/**/*\n",
            "requirements.txt": "requests\ndjango-compressor\ndjango-idle\n",
            "requirements-dev.txt": "mypy\n",
            "worker/requirements.txt": "".join(f"pinned{n}==1.0\n" for n in range(8)),
            "apps/api/src/dates.ts": "export const day = 1;\n",
            "styles/license-page.scss": "",
            "LICENSE": "Apache License\n  Version 2.0, January 2004\n",
            "pom.xml": "<project><artifactId>shop</artifactId><licenses><license><name>Apache License, Version 2.0"
            "</name></license></licenses><dependencies>"
            + "".join(
                f"<dependency><groupId>org.boot</groupId><artifactId>starter-{name}</artifactId></dependency>"
                for name in ("web", "cache")
            )
            + "</dependencies></project>",
            "mvnw": "#!/bin/sh\n# Quote it because the path may have spaces.\nmain() { :; }\n",
            f"{JAVA}/Till.java": "package org.acme.samples.shop;\nimport org.boot.Application;\n"
            "public class Till {\n  public int getSum() { return 1; }\n  public void open() {}\n}\n",
            "shop/__init__.py": "",
            "shop/settings.py": 'import urllib3\nAPPS = ["compressor"]\n',
            "shop/orders.py": "# Retry because the bank drops requests.\n" + LOOP.format("poll") + "def total(): ...\n",
            "shop/cart.py": "from shop.orders import total\ntotal()\n",
            "shop/migrations/0001_fill.py": "# Fill it because old rows lack one.\n" + LOOP.format("fill"),
            "shop/migrations/0002_more.py": "",
            "shop/migrations/0003_more.py": "",
            "shop/notify.py": "",
            "shop/hooks.py": "",
            "static/slider.js": BANNER.format("Slider") + WHY,
            "static/shop.js": BANNER.format("Shop") + "function own() {}\n",
            "styles/grid/grid.less": BANNER.format("Grid"),
            "styles/grid/mixins/reset.less": WHY,
            "static/img/cart.png": b"\x89PNG\0",
            "templates/help/paying.md": "# Paying\n## By card {: #card .wide }\n"
            "[a](#card) [b](#cash) [c](../refunds/)\n"
            "![d](IMG_URL/a.png) ![e](../img/cart.png) ![f](../img/lost.png) [g](lost.md)\n",
            "notes/plan.md": "[a](../refunds/) [b](../conf/local/app.yml)\n",
            "package.json": '{"scripts": {"lint": "eslint", "all": "npm-run-all lint"}}',
            "composer.json": '{"scripts": {"lint": "phpcs"}}',
            "Makefile": "php:\n\tcomposer lint\n",
        }
    )
    project.commit({"shop/notify.py": "SLUG = '$SLUG'\n", "shop/hooks.py": "BODY = '$SLUG'\n"}, "Add a slug (#12)")
    project.commit({"shop/notify.py": "", "CHANGELOG.md": "## 1.0\n- Add a $SLUG placeholder (#12)\n"}, "Tidy")
    project.commit({"shop/hooks.py": "BODY = '$SLUG!'\n"})
    project.refresh()
    with project.kept_open():
        yield project


def test_a_copied_library_is_vendored_and_the_projects_own_banner_is_not(shop):
    assert shop.column("SELECT path FROM files WHERE role = 'vendored' ORDER BY path") == [
        "mvnw",
        "static/slider.js",
        "styles/grid/grid.less",
        "styles/grid/mixins/reset.less",
    ]


@given(st.lists(st.sampled_from(["/*", "*/", "//", "\n", " ", "Grid", " v1.2", "MIT", "*"])).map("".join))
def test_only_a_comment_with_a_name_a_version_and_a_licence_is_a_banner(head):
    if copied(["static/a.js"], {"static/a.js": head}):
        assert "v1.2" in head and "MIT" in head and ("/*" in head or "//" in head)


def test_migrations_come_last_or_not_at_all(shop):
    reasons = [row["evidence"][0]["path"] for row in shop.results("map", "rationale")]
    assert reasons == ["shop/orders.py", "shop/migrations/0001_fill.py"]
    assert [row["subject"] for row in shop.results("map", "performance")] == ["shop/orders.py::poll"]
    assert shop.column("SELECT subject FROM architecture WHERE kind = 'component' AND layer = 'data'") == [
        "shop/migrations"
    ]
    assert "shop/migrations" not in shop.column("SELECT subject FROM knowledge_coverage")


@pytest.mark.parametrize(
    ("path", "aside", "migration"),
    [
        (f"{JAVA}/Till.java", False, False),
        (f"samples/one/{JAVA}/Till.java", True, False),
        ("public/scripts/cart.js", False, False),
        ("script/seed.rb", True, False),
        ("db/migrate/20240101_add.rb", False, True),
        ("alembic/versions/ab12_add.py", False, True),
        ("src/main/resources/db/migration/V1__add.sql", False, True),
        ("orm/migrations/executor.py", False, False),
    ],
)
def test_what_stands_beside_the_application(shop, path, aside, migration):
    assert shop.rows(f"SELECT is_aside('{path}'), is_migration('{path}')") == [(aside, migration)]


def test_links_that_a_served_page_resolves_and_files_that_git_ignores_are_no_problem(shop):
    assert shop.rows("SELECT path, target FROM page_problems ORDER BY ALL") == [
        ("notes/plan.md", "refunds"),
        ("templates/help/paying.md", "templates/help/lost.md"),
        ("templates/help/paying.md", "templates/help/paying.md#cash"),
        ("templates/help/paying.md", "templates/img/lost.png"),
    ]


def test_the_most_used_undocumented_name_is_first_and_accessors_are_left_out(shop):
    rows = shop.results("map", "documentation", "--limit", "100")
    names = [row["subject"].partition("::")[2] for row in rows if row["status"] == "undocumented"]
    assert (names[0], "Till.open" in names, "Till.getSum" in names, "fill" in names) == ("total", True, False, False)


def test_product_has_features_under_subheadings_and_only_files_that_still_hold_a_note(shop):
    assert [(row["label"], row["text"], row["code"]) for row in shop.results("map", "product")] == [
        ("Orders", "Gift wrapping", []),
        ("1.0", "Add a $SLUG placeholder (#12)", ["shop/hooks.py"]),
    ]


def test_the_sections_of_a_guide_are_no_features():
    assert read_page("docs/more.md", "# Advanced features\n## Setting up\n- Install it\n") == []


def test_packages_are_judged_by_what_an_application_does_with_them(shop):
    query = "SELECT target, subject, status FROM dependency WHERE kind = 'package' AND status <> 'used' ORDER BY ALL"
    assert {status for target, _, status in shop.rows(query) if target.startswith("pinned")} == {"unchecked"}
    assert [row for row in shop.rows(query) if not row[0].startswith("pinned")] == [
        ("django-compressor", "requirements.txt", "named"),
        ("django-idle", "requirements.txt", "unused"),
        ("mypy", "requirements-dev.txt", "unchecked"),
        ("org.boot:starter-cache", "pom.xml", "unchecked"),
        ("org.boot:starter-web", "pom.xml", "unchecked"),
        ("urllib3", "requirements.txt", "undeclared"),
    ]


def test_npm_and_composer_scripts_of_one_name_are_told_apart(shop):
    assert shop.rows("SELECT subject, run_by FROM build_ci WHERE name = 'lint' ORDER BY subject") == [
        ("composer.json", ["Makefile::php"]),
        ("package.json", ["package.json::all"]),
    ]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("# Convert them to UTC. Otherwise we will get wrong sums.", 1),
        ("# Returns true if it is late. Otherwise it will return false.", 0),
        ("# Run all the tasks that are due to be run.", 0),
        ("a = <<~TEXT\n  #{name}: we refuse it to avoid a flood\nTEXT", 0),
    ],
)
def test_a_comment_that_only_describes_gives_no_reason(text, count):
    assert len(find_comments("ruby", text)) == count


def test_a_component_is_not_named_after_a_corner_of_it():
    paths = ["views/mail/a.erb", *(f"views/pages/{n}.haml" for n in range(5))]
    assert [each.id for each in discover(Codebase(paths, frozenset(paths[:1]), frozenset(), []), "hybrid", {})] == [
        "views"
    ]


def test_a_workspace_package_named_api_is_no_layer(shop):
    assert "apps/api/src/dates.ts" not in shop.column("SELECT path FROM file_layers")


def test_a_licence_in_mavens_words_agrees_with_its_file(shop):
    assert shop.rows("SELECT subject, verdict FROM compliance") == [("pom.xml", "pass")]


def test_identity_and_structure_start_with_what_matters(shop):
    assert shop.results("map", "identity")[0]["subject"] == "shop/orders.py"
    assert [row["subject"] for row in shop.results("map", "structure")[:3]] == [".", "shop", JAVA]


@pytest.mark.parametrize(("used", "partners"), [("lib/text/a.go", []), ("lib/jobs/b.go", ["lib"])])
def test_gathering_small_packages_makes_no_cycle(used, partners):
    paths = ["lib/jobs/a.go", "lib/jobs/b.go", "lib/text/a.go", "store/a.go", "store/b.go"]
    edges = [Edge("lib/jobs/a.go", "store/a.go", 1), Edge("store/b.go", used, 1)]
    found = discover(Codebase(paths, frozenset(paths), frozenset(), edges), "directory", {"lib": paths[:3]})
    assert {each.id: each.cycle_with for each in found}["store"] == partners
