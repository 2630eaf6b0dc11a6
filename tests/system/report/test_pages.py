"""What each page of the report says."""

import base64
import gzip
import re
from posixpath import dirname

import pytest

from librarian import api
from librarian.report import limits, page
from tests.features.describe.test_describe import seen, send
from tests.harness import Project

PRICING, ORDERS = "backend/shop/pricing.py", "backend/shop/orders.py"
MARKUP = "</script><img src=x onerror=alert(1)><b>bold</b>"
ODD_PATH, ODD_NAME = 'pkg/<a href="x">&amp; #1.py', '&lt;b&gt;x" &amp; Co'
USERS = [f"user_{number}" for number in range(12)]
HUB = "def route(to):\n" + "".join(f"    if to == {number}:\n        return 1\n" for number in range(19))
LONG_NAME = "notifications_and_subscriptions/unsubscribeConfirmation"
JAVA = "clinic/src/main/java/org/example/acme"
ODD_FILES = {
    ODD_PATH: f'"""{MARKUP}"""\n\n\ndef run():\n    return 1  # TODO {MARKUP}\n',
    "README.md": f"`{MARKUP}` is it.",
    "logo.png": b"\x89PNG\0",
    "pkg/edited.py": "x = 1\n",
    "a.py": 'x = 1\n# TODO rotate password=Zq8mKp9Xw2Lr7\ndef connect(password="Zq8mKp9Xw2Lr7"): pass\n',
    "librarian.toml": "[components.paths]\n"
    + "".join(f'"{name}" = ["{name}/"]\n' for name in ["hub", *USERS, LONG_NAME, JAVA]),
    "hub/router.py": HUB,
    "examples/demo.sql": "CREATE TABLE demos (id INTEGER PRIMARY KEY);\n",
    "pkg/wordy.py": 'def wordy():\n    """The gist.\n\n' + "    A detail.\n" * 9 + '    """\n',
    "pkg/shapes.py": """
        class Shape:
            @property
            def area(self): return 0
            def report(self): return self.area
        class Square(Shape):
            @property
            def area(self): return 1
        """,
    "pkg/twice.py": "def pick(a): ...\ndef pick(a, b): ...\ndef use():\n    pick(1, 2)\n",
    f"{LONG_NAME}/sending.py": "def send(to):\n    return to.route()\n",
    **{f"{name}/code.py": f"from hub.router import route\n\ndef {name}():\n    route(1)\n" for name in USERS},
    "web/package.json": '{"dependencies": {"express": "4", "mongoose": "8"}}',
    "web/schema.sql": """
        CREATE TABLE pets (id INTEGER PRIMARY KEY);
        CREATE TABLE visits (id INTEGER PRIMARY KEY, pet INTEGER REFERENCES pets (id));
        CREATE TABLE queues (id INTEGER PRIMARY KEY);
        CREATE TABLE jobs (id INTEGER PRIMARY KEY, queue INTEGER REFERENCES queues (id));
        """,
    "web/app.js": """
        const express = require("express");
        const app = express();
        app.get("/pets", (request, response) => response.json(db.query("SELECT id FROM pets")));
        app.delete("/visits", (request, response) => response.json(db.query("DELETE FROM visits WHERE id = 1")));
        """,
}
OLD_FILES = {
    f"{JAVA}/Named.java": """
        package acme;
        import jakarta.persistence.*;
        @MappedSuperclass public class Named { // An owner or a vet.
            public Named() {}
            @Id private Integer id;
            private String name;
            public void setName(String name) {
                this.name = name;
            }
        }
        """,
    **{
        f"{JAVA}/{name}.java": f"""
        package acme;
        import jakarta.persistence.*;
        @Entity @Table(name = "{name.lower()}s") public class {name} extends Named {{
            private String city;
            public String getCity() {{ return this.city; }}
            public void setCity(String city) {{ this.city = city; }}
        }}
        """
        for name in ("Owner", "Vet")
    },
    f"{JAVA}/Owners.java": """
        package acme;
        import org.springframework.web.bind.annotation.*;
        @RestController public class Owners {
            @PostMapping("/owner") public void edit(Owner owner) { owner.setName("a"); owner.setCity("b"); }
            @GetMapping("/owner") public String city(Owner owner) { owner.setCity("b"); return owner.getCity(); }
        }
        """,
    "notes/models.py": "from django.db import models\nclass Memo(models.Model): pass\nclass Pin(models.Model): pass\n",
    "notes/urls.py": """
        from rest_framework import routers, viewsets
        from rest_framework.decorators import action
        from notes.models import Memo, Pin
        class Memos(viewsets.ModelViewSet):
            def get_queryset(self): return Memo.objects.all()
            def perform_destroy(self, memo): Memo.objects.filter(pk=memo.pk).delete()
            @action(detail=True, methods=["post"])
            def pin(self, request, pk): Pin.objects.create()
        router = routers.SimpleRouter()
        router.register("memos", Memos)
        urlpatterns = router.urls
        """,
}


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    """Markup in every text, ten years of history, a much used component, a note and a summary."""
    folder = tmp_path_factory.mktemp("odd")
    project = Project.create(folder / "<title>&", folder / "home")
    project.commit(OLD_FILES, date="2014-02-01T12:00:00Z")
    project.commit(ODD_FILES, author=f'"{ODD_NAME} <two@example.com>', date="2024-05-10T12:00:00Z")
    project.commit({"new.txt": "new"}, "Add\n\nCo-authored-by: Helper <three@example.com>", date="2024-05-10T13:00:00Z")
    project.git("remote", "add", "origin", "https://user:hunter2secret@github.com/acme/shop.git")
    project.write({"pkg/edited.py": "\ndef later(): pass\n"}).refresh()
    project.json("note", "hub/router.py::route", f"Keep it flat {MARKUP}")
    project.json("note", "visits.pet", "May be empty")
    with project.environment(), api.open(project.root) as repository:
        (batch,) = repository.describe("hub/router.py::route").results
        send(
            repository, batch, {"subjects": [{"number": 1, "summary": seen(batch).statement("Picks a way.", number=1)}]}
        )
    project.file = folder / "odd.html"
    assert "It holds 2 notes" in project.run("report", "--out", project.file).out
    return project


def boxes(viewer, diagram):
    return (
        viewer.tab.get_by_role("navigation", name=diagram, exact=True)
        .locator(".node > :first-child")
        .all_text_contents()
    )


def lines_in(text):
    runs = [[int(line) for line in re.findall(r"\d+", run)] for run in text.split(", ")]
    return [line for run in runs for line in range(run[0], run[-1] + 1)]


def test_the_overview_is_prose_with_links_and_its_counts_agree(viewer, odd):
    tab = viewer.open(odd.file, "overview")
    (files,) = odd.column("SELECT count(*) FROM files")
    assert tab.locator(".figures dd").first.inner_text() == str(files)
    assert f"It has {files} files" in viewer.text("What it is")
    assert "…/example/acme" in boxes(viewer, "Components")
    assert "skips 1 file" in viewer.text("What it is")
    assert viewer.follow(tab.get_by_role("link", name=re.compile(r"^\d+ routes")).click) == "Routes"
    viewer.open(odd.file, "architecture")
    assert sum(map(int, viewer.column("Components", 2))) == files


def test_callers_and_callees_are_those_of_the_commands_with_their_lines(viewer, shop, service):
    rows = """rows => rows.map(row => [
        new URLSearchParams(row.querySelector("a").hash.split("?")[1]).values().next().value,
        row.querySelector(".lines").textContent])"""
    targets = [f"{PRICING}::order_total", f"{ORDERS}::place_order", "backend/shop/api.py::create_order"]
    for target in [*targets, "backend/shop/models.py::table:orders.state"]:
        tab = viewer.open(shop, "definition", id=target)
        for command in ("callers", "callees"):
            wanted = [
                [row["id"], [pointer["line"] for pointer in row["evidence"]]]
                for row in service.results(command, target)
            ]
            shown = tab.locator(f'table[aria-label="{command.title()}"] tbody tr').evaluate_all(rows)
            assert sorted([each, lines_in(text)] for each, text in shown) == sorted(wanted)
            assert wanted or command == "callees"


def test_a_definition_has_its_signature_doc_and_tests(any_viewer, shop):
    any_viewer.open(shop, "definition", id=f"{ORDERS}::place_order")
    assert "def place_order(session: Session, customer_id: int" in any_viewer.text()
    assert "Stores a new order." in any_viewer.text()
    assert re.search(r"Measured by a coverage report: \d of \d lines ran", any_viewer.text("Tests"))
    assert "backend/tests/test_api.py" in any_viewer.text("Tests")


def test_a_definition_has_its_summary_its_notes_and_the_calls_that_may_be_of_it(any_viewer, odd):
    tab = any_viewer.open(odd.file, "definition", id="hub/router.py::route")
    assert "Picks a way." in any_viewer.text("Summary by a language model")
    assert "sage-1" in any_viewer.text("Summary by a language model")
    assert f"Keep it flat {MARKUP}" in any_viewer.text("Notes")
    assert f"{LONG_NAME}/sending.py:2" in any_viewer.text("Callers")
    assert "This was not measured" in any_viewer.text("Tests")
    assert len(boxes(any_viewer, "Call graph")) < len(USERS)
    tab.get_by_role("button", name="more callers").click()
    assert set(boxes(any_viewer, "Call graph")) == {"route", *USERS}


def test_reading_a_property_may_call_its_override(viewer, odd):
    viewer.open(odd.file, "definition", id="pkg/shapes.py::Square.area")
    assert [cell.split()[0] for cell in viewer.column("Callers")] == ["Shape.report"]


def test_a_note_on_a_column_is_on_its_page(viewer, odd):
    viewer.open(odd.file, "definition", id="web/schema.sql::table:visits.pet")
    assert "May be empty" in viewer.text("Notes")
    viewer.open(odd.file, "definition", id="web/schema.sql::table:pets.id")
    assert "May be empty" not in viewer.text()


def test_the_overview_says_which_tables_are_an_examples(viewer, odd):
    viewer.open(odd.file, "overview")
    assert re.search(r"routes\. It has \d+ tables \(1 in examples or tools\)", viewer.text("What it is"))


def test_a_long_doc_comment_is_folded_after_its_first_paragraph(viewer, odd):
    tab = viewer.open(odd.file, "definition", id="pkg/wordy.py::wordy")
    assert ("The gist." in viewer.text(), "A detail." in viewer.text()) == (True, False)
    tab.get_by_text("More of its doc comment").click()
    assert viewer.text().count("A detail.") == 9


def test_an_overload_with_no_callers_points_at_the_one_that_has_them(viewer, odd):
    viewer.open(odd.file, "definition", id="pkg/twice.py::pick")
    assert "the one at line 2 has 1 caller" in viewer.text("Callers")


def test_the_call_graph_opens_and_closes_step_by_step_and_back_restores_it(any_viewer, shop):
    tab = any_viewer.open(shop, "definition", id=f"{PRICING}::order_total")
    first = boxes(any_viewer, "Call graph")
    assert "create_order" not in first
    opener = tab.locator(".node", has=tab.get_by_role("link", name="place_order", exact=True)).get_by_role("button")
    opener.press("Enter")
    assert "create_order" in (opened := boxes(any_viewer, "Call graph"))
    assert opener.evaluate("button => button === document.activeElement")
    assert tab.locator(".tree > svg > path[d]").count() == len(opened) - 1
    further = tab.get_by_label("Call graph").get_by_role("link", name="create_order")
    assert any_viewer.follow(further.click) == "create_order"
    any_viewer.follow(tab.go_back)
    assert boxes(any_viewer, "Call graph") == opened
    opener.click()
    assert boxes(any_viewer, "Call graph") == first


def test_a_route_has_its_clients_guards_and_path_to_tables(any_viewer, shop):
    tab = any_viewer.open(shop, "routes")
    any_viewer.follow(tab.get_by_role("link", name="POST /orders").click)
    assert any_viewer.column("Clients")[0].split() == ["createOrder", "web/src/client.ts"]
    assert boxes(any_viewer, "Path to tables") == ["POST /orders", "create_order", "place_order", "orders"]
    assert "writes" in tab.locator(".node").last.inner_text()
    assert re.search(r"Guards\s+None found", any_viewer.text())
    any_viewer.open(shop, "routes", id="backend/shop/api.py::DELETE /orders/{order_id}")
    assert re.search(r"Guards\s+require_staff", any_viewer.text())


def test_a_handler_with_no_name_has_only_its_own_queries(viewer, odd):
    for route, stored in (("GET /pets", "pets"), ("DELETE /visits", "visits")):
        viewer.open(odd.file, "routes", id=f"web/app.js::{route}")
        assert boxes(viewer, "Path to tables") == [route, stored]


def tables_reached(viewer, odd, route):
    viewer.open(odd.file, "routes", id=route)
    return sorted(" ".join(text.split()) for text in viewer.tab.locator(".node", has_text="table:").all_inner_texts())


def test_a_field_of_an_object_is_no_query_and_a_base_class_leads_to_no_table(viewer, odd):
    assert tables_reached(viewer, odd, f"{JAVA}/Owners.java::POST /owner") == ["owners table: may write"]
    assert viewer.tab.locator("path.unsure").count() == 1
    assert tables_reached(viewer, odd, f"{JAVA}/Owners.java::GET /owner") == []
    viewer.open(odd.file, "tables", id=f"{JAVA}/Vet.java::table:vets")
    assert viewer.column("Writers", 2) == ["field", "shared field"]
    assert "Routes known to reach it" not in viewer.text()


def test_a_class_that_is_the_handler_only_may_run_its_methods_and_never_those_of_other_routes(viewer, odd):
    assert tables_reached(viewer, odd, "notes/urls.py::GET /memos/") == ["notes_memo table: may read"]
    deleted = tables_reached(viewer, odd, "notes/urls.py::DELETE /memos/{pk}/")
    assert deleted == ["notes_memo table: may read", "notes_memo table: may write"]
    assert tables_reached(viewer, odd, "notes/urls.py::POST /memos/{pk}/pin/") == ["notes_pin table: writes"]


def test_a_routes_picture_names_an_orm_that_is_not_understood(viewer, odd):
    viewer.open(odd.file, "routes", id="web/app.js::GET /pets")
    assert "mongoose in web/package.json is not understood" in viewer.text("From the handler")


def test_a_column_that_is_declared_in_another_file_than_its_table_keeps_its_id_and_name(viewer, odd):
    tab = viewer.open(odd.file, "definition", id=f"{JAVA}/Vet.java::table:vets.name")
    assert tab.locator("h1").inner_text() == "vets.name"
    viewer.open(odd.file, "architecture", file=f"{JAVA}/Vet.java")
    assert [name for name in viewer.column("Definitions") if name.startswith("vets.")] == ["vets.city"]


def test_a_link_to_a_constructor_opens_its_page(viewer, odd):
    assert odd.column("SELECT name FROM entities WHERE kind = 'constructor'") == ["Named"]
    tab = viewer.open(odd.file, "architecture", file=f"{JAVA}/Named.java")
    assert viewer.follow(tab.get_by_role("link", name="Named.Named").click) == "Named.Named"


def test_tables_that_no_key_joins_are_drawn_apart(viewer, odd):
    tiers = viewer.open(odd.file, "tables").locator(".tier").all()
    names = [tier.locator("a").all_text_contents() for tier in tiers]
    assert sorted([names[0] + names[1], names[2] + names[3]]) == [["jobs", "queues"], ["visits", "pets"]]


def test_the_file_holds_no_authors_address(odd):
    assert odd.column("SELECT count(*) FROM architecture WHERE subject LIKE '%@example.com'") != [0]
    data = gzip.decompress(base64.b64decode(re.search('base64">([^<]+)', odd.file.read_text())[1]))
    assert b"Author One" in data
    assert b"@example.com" not in data


def test_a_co_author_counts_in_the_last_year_which_ends_with_the_history(viewer, odd):
    viewer.open(odd.file, "people", name="Helper")
    assert viewer.tab.locator(".figures dd").all_inner_texts()[:3] == ["1", "1", "2024-05-10"]
    assert "the year up to the last commit, on 2024-05-10" in viewer.text()


def test_a_shallow_clone_says_so_beside_its_counts_of_commits_and_people(viewer, tmp_path):
    project = Project.create(tmp_path / "shallow", tmp_path / "home")
    project.commit({"README.md": "Only docs"})
    project.write({".git/shallow": project.commit() + "\n"}).refresh()
    project.json("report", "--out", file := tmp_path / "r.html")
    for view in ("overview", "evolution", "people"):
        assert "The clone is shallow" in viewer.open(file, view).locator("main").inner_text()


def test_the_tables_have_their_keys_readers_writers_and_routes(any_viewer, shop, service):
    tab = any_viewer.open(shop, "tables")
    assert "key: id\ncustomer_id → customers" in tab.locator(".node").first.inner_text()
    assert tab.locator(".tiers > svg > path[d]").count() == 1
    any_viewer.follow(tab.get_by_label("Tables and their keys").get_by_role("link", name="orders").click)
    ((readers, writers),) = service.rows("SELECT readers, writers FROM data_model WHERE name = 'orders'")
    for table, wanted in (("Readers", readers), ("Writers", writers)):
        assert sorted("::".join(cell.split()[::-1]) for cell in any_viewer.column(table)) == sorted(wanted)
    assert "POST /orders" in any_viewer.column("Routes")
    assert "POST /exports" not in any_viewer.column("Routes")


def test_a_files_risk_has_points_that_add_up_to_its_score_beside_who_knows_it(any_viewer, shop, service):
    any_viewer.open(shop, "architecture", file=PRICING)
    ((score, complexity),) = service.rows(f"SELECT score, complexity FROM risk WHERE subject = '{PRICING}'")
    assert sum(map(float, any_viewer.column("Risk factors", 3))) == pytest.approx(score, abs=0.05)
    assert f"{complexity}, summed over its functions" in any_viewer.column("Risk factors", 2)
    (experts,) = service.column(f"SELECT experts FROM ownership WHERE subject = '{PRICING}'")
    assert any_viewer.column("Experts") == [expert["name"] for expert in experts]
    any_viewer.follow(any_viewer.tab.get_by_role("table", name="Experts").get_by_role("link").first.click)
    assert PRICING in any_viewer.column("Files")


def test_a_component_above_all_its_files_says_why(viewer, odd):
    viewer.open(odd.file, "architecture", component="hub")
    assert "12 other components depend on this one, which adds 0.66 and makes it medium" in viewer.text("Risk: medium")
    assert re.search(r"hub/router.py, at 3\.\d\d \(low\)", viewer.text("Risk"))
    points = dict(zip(viewer.column("Risk factors"), map(float, viewer.column("Risk factors", 3)), strict=True))
    assert points["dependent components"] == pytest.approx(0.66, abs=0.01)
    (score,) = odd.column("SELECT score FROM risk WHERE subject = 'hub'")
    assert sum(points.values()) == pytest.approx(score, abs=0.03)


def test_tested_says_whether_it_was_measured(viewer, shop, odd):
    viewer.open(shop, "architecture", file=PRICING)
    assert "This was measured by a coverage report" in viewer.text(r"Tested: 80% \(measured\)")
    viewer.open(odd.file, "architecture", file="hub/router.py")
    assert "inferred from the call graph" in viewer.text(r"Tested: 0% \(inferred\)")


def test_levels_sort_by_level(viewer, shop):
    viewer.open(shop, "freshness")
    viewer.sort("Gaps", "severity", "highest first")
    shown = viewer.column("Gaps")
    assert shown == sorted(shown, key=["high", "medium", "low"].index) != sorted(shown)
    viewer.open(shop, "maps", name="risk")
    viewer.sort("risk", "level", "highest first")
    shown = viewer.column("risk", 3)
    assert shown == sorted(shown, key=["high", "medium", "low"].index) != sorted(shown)


def test_a_quarter_is_labelled_under_its_middle_and_the_unfinished_one_is_marked(viewer, odd):
    chart = viewer.open(odd.file, "evolution").get_by_role("img", name="Commits by quarter")
    assert [said.split("\n")[0] for said in chart.locator("g").all_text_contents()] == [
        "2014 Q1",
        "2024 Q2, unfinished",
    ]
    bar, label = chart.locator("g").first.bounding_box(), chart.locator("text", has_text="2014 Q1").bounding_box()
    assert label["x"] + label["width"] / 2 == pytest.approx(bar["x"] + bar["width"] / 2, abs=1)
    assert "unfinished quarter, up to 2024-05-10" in viewer.text("Commits by")


def test_a_diagrams_label_wraps_only_between_words(any_viewer, odd):
    label = any_viewer.open(odd.file, "architecture").locator(".node > a", has_text="notifications")
    lines = """label => [label, ...label.childNodes].filter(each => each.textContent).map(each => {
        const range = new Range();
        range.selectNodeContents(each);
        return [each.textContent, new Set([...range.getClientRects()].map(box => box.top)).size];
    })"""
    whole, *words = label.evaluate(lines)
    assert whole[1] > 1
    assert words == [["notifications_", 1], ["and_", 1], ["subscriptions/", 1], ["unsubscribeConfirmation", 1]]


def test_the_treemap_changes_colour_with_its_measure_and_theme_and_opens_a_file(viewer, shop):
    tab = viewer.open(shop, "treemap", folder="worker")
    tile = tab.locator(".treemap a", has_text=".go").first

    def colours():
        tiles = viewer.settled().locator(".treemap a")
        return tiles.evaluate_all("tiles => tiles.map(tile => getComputedStyle(tile).backgroundColor)")

    by_risk = colours()
    viewer.follow(tab.get_by_role("link", name="Bus factor").click)
    by_people = colours()
    tab.get_by_role("button", name="Dark").click()
    assert by_risk != by_people != colours()
    name = tile.text_content()
    tile.click()
    tab.wait_for_url("**/*file=*")
    assert viewer.settled().locator("h1").inner_text().endswith(name)


def test_a_tiles_area_and_a_bars_length_are_their_share_of_the_lines(viewer, shop, service):
    lines = dict(service.rows("SELECT path, lines FROM files"))
    pricing = next(path for path in lines if path.endswith("/pricing.py"))
    boxes = "all => all.map(each => [each.title ?? each.textContent, each.getBoundingClientRect().toJSON()])"
    tab = viewer.open(shop, "treemap", files="all")
    tiles = {said.split("\n")[0]: box for said, box in tab.locator(".treemap a").evaluate_all(boxes)}
    beside = [path for path in tiles if path in lines and dirname(path) == dirname(pricing)]
    assert len(beside) > 2
    scales = [tiles[path]["width"] * tiles[path]["height"] / lines[path] for path in beside]
    assert min(scales) == pytest.approx(max(scales), rel=0.01)

    lines = dict(service.rows("SELECT language, sum(lines) FROM files WHERE skipped IS NULL GROUP BY ALL"))
    bars = viewer.open(shop, "overview").get_by_role("img", name="Lines by language").locator("g").evaluate_all(boxes)
    assert len(bars) > 1
    (code,) = service.column("SELECT sum(lines) FROM files JOIN file_roles USING (path) WHERE is_source")
    assert sum(int(re.search(r"source code: (\d+)", said)[1]) for said, _ in bars) == code
    scales = [box["width"] / lines[said.split("\n")[0]] for said, box in bars]
    assert min(scales) == pytest.approx(max(scales), rel=0.01)


def test_the_bars_over_time_count_every_commit(viewer, shop, service):
    said = viewer.open(shop, "evolution").get_by_role("img", name="Commits by").locator("g").all_text_contents()
    counted = "SELECT count(*) FROM commit_facts JOIN commits ON id = commit WHERE NOT is_bot AND len(parents) <= 1"
    assert [sum(map(int, re.findall(r": (\d+)", "\n".join(said))))] == service.column(counted)


def test_markup_in_a_path_an_author_or_a_docstring_is_text_and_evidence_links_to_the_forge(viewer, odd):
    file, commit = odd.file, odd.git("rev-parse", "HEAD")
    tab = viewer.open(file, "architecture", file=ODD_PATH)
    assert MARKUP in tab.locator("main").inner_text()
    assert viewer.column("Experts") == [ODD_NAME]
    assert tab.get_by_role("table", name="Definitions").get_by_role("link", name="4").get_attribute("href") == (
        f"https://github.com/acme/shop/blob/{commit}/pkg/%3Ca%20href%3D%22x%22%3E%26amp%3B%20%231.py#L4-L5"
    )
    assert "once it is pushed" in tab.locator("footer").inner_text()
    assert ODD_PATH.removeprefix("pkg/") in viewer.open(file, "treemap").locator(".treemap a").all_text_contents()
    assert tab.locator(".treemap a *").count() == 0
    for view, values in (("maps", {"name": "project_planning"}), ("overview", {}), ("search", {"q": MARKUP})):
        assert "<b>bold</b>" in viewer.open(file, view, **values).locator("main").inner_text()
        assert tab.locator("main img, main b").count() == 0
    viewer.open(file, "definition", id="pkg/edited.py::later")
    assert "pkg/edited.py:1 (not committed)" in viewer.text()


def test_a_page_that_shows_a_mask_says_so(viewer, odd):
    viewer.open(odd.file, "maps", name="project_planning")
    assert "a.py: Line 2: REDACTED stands in for a secret" in viewer.text()
    viewer.open(odd.file, "definition", id="a.py::connect")
    assert "Secrets are masked as REDACTED" in viewer.text()
    assert "Zq8mKp9Xw2Lr7" not in viewer.text()


def test_a_report_over_its_size_is_cut_and_says_what_it_left_out(viewer, service, shop, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "FILES", 8)
    monkeypatch.setattr(page, "MOST_BYTES", shop.stat().st_size - 10_000)
    (written,) = service.results("report", "--out", tmp_path / "cut.html")
    assert written["bytes"] <= page.MOST_BYTES
    assert " files, " in written["left_out"][0]
    assert written["left_out"][0] in viewer.open(tmp_path / "cut.html", "freshness").locator("main").inner_text()
    viewer.open(tmp_path / "cut.html", "definition", id=f"{PRICING}::order_total")
    assert "this list may be short" in viewer.text("Callers")
    viewer.open(tmp_path / "cut.html", "architecture", file=PRICING)
    assert "cut to size" in viewer.text("Used by")
    for view in ("routes", "tables"):
        assert "cut to size" in viewer.open(tmp_path / "cut.html", view).locator("main").inner_text()
