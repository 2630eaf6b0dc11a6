"""The report's search, addresses and layout, on a laptop and on a phone."""

import re
from urllib.parse import urlencode

import pytest

ORDER_TOTAL = "backend/shop/pricing.py::order_total"
PAGES = [
    *((view, {}) for view in ("overview", "architecture", "routes", "tables", "treemap", "evolution")),
    *((view, {}) for view in ("people", "maps", "freshness", "calibration")),
    ("architecture", {"file": "backend/shop/pricing.py"}),
    ("definition", {"id": ORDER_TOTAL}),
    ("routes", {"id": "backend/shop/api.py::POST /orders"}),
    ("tables", {"id": "backend/shop/models.py::table:orders"}),
    ("people", {"name": "Author One"}),
    ("search", {"q": "order"}),
]
OFF_SCREEN = """() => [...document.querySelectorAll("header *, main :is(td, th, .node, path[d], text, dd, pre)")]
    .filter((each) => !each.closest("marker"))
    .filter((each) => {
        const { left, right, width } = each.getBoundingClientRect();
        const isClipped = each.matches("td") && each.scrollWidth > each.clientWidth + 1;
        return width && (left < 0 || right > innerWidth || isClipped);
    })
    .map((each) => each.outerHTML.slice(0, 200))"""
# Opens a page and looks at it in one exchange with the browser, which is several times quicker than one for each.
VISIT = f"""async (address) => {{
    await new Promise((shown) => {{
        addEventListener("hashchange", shown, {{ once: true }});
        location.hash = address;
    }});
    const evidence = [...document.querySelectorAll('td[data-label="evidence"]')].filter((cell) => cell.offsetWidth);
    const isNarrow = document.querySelector(".narrow") !== null;
    return {{ offScreen: ({OFF_SCREEN})(), title: document.title, evidence: evidence.length, isNarrow }};
}}"""


def test_every_page_and_map_fits_the_screen_and_has_its_own_title(any_viewer, shop, service):
    maps, titles = {row["name"]: row["rows"] for row in service.results("map")}, []
    tab = any_viewer.open(shop, "search")
    for view, values in [*PAGES, *(("maps", {"name": name}) for name in maps)]:
        seen = tab.evaluate(VISIT, f"{view}?{urlencode(values)}")
        assert seen["offScreen"] == [], (view, values)
        titles.append(seen["title"])
        if view == "maps" and values:
            assert seen["evidence"] == min(maps[values["name"]], 100), values
            assert tab.viewport_size["width"] < 1280 or not seen["isNarrow"], values
    assert len(set(titles)) == len(titles)
    assert "Not found · shop" not in titles
    assert tab.locator("header").bounding_box()["height"] < 130


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("order_total", "order_total"),
        ("Order Total", "order_total"),
        ("pricing.py", "backend/shop/pricing.py"),
        ("post /orders", "POST /orders"),
        ("table customers", "customers"),
        ("áuthor one", "Author One"),
    ],
)
def test_the_keyboard_finds_a_definition_a_file_a_route_a_table_or_a_person(any_viewer, shop, typed, found):
    tab = any_viewer.open(shop, "evolution")
    tab.keyboard.press("/")
    tab.keyboard.insert_text(typed)
    assert any_viewer.follow(lambda: tab.keyboard.press("Enter")) == found
    assert not tab.get_by_role("listbox").is_visible()
    assert tab.evaluate("document.activeElement.tagName") == "H1"
    assert any_viewer.follow(tab.go_back) == "Evolution"


def test_a_name_is_found_as_code_spells_it(viewer, shop):
    for typed, found in (
        ("order_total()", "order_total"),
        ("Order::state", "Order.state"),
        ("Order#state", "Order.state"),
    ):
        viewer.open(shop, "search", q=typed)
        assert viewer.column("Results")[0] == found


def test_arrows_choose_a_suggestion_and_the_last_lists_every_result(any_viewer, shop):
    tab = any_viewer.open(shop, "overview")
    tab.keyboard.press("Control+k")
    tab.keyboard.insert_text("order")
    assert tab.evaluate(OFF_SCREEN) == []
    tab.keyboard.press("ArrowUp")
    total = int(re.search(r"\d+", tab.get_by_role("option", selected=True).inner_text())[0])
    any_viewer.follow(lambda: tab.keyboard.press("Enter"))
    tab.reload()
    assert any_viewer.settled().get_by_role("combobox", name="Search").input_value() == "order"
    assert tab.get_by_role("link", name=f"All ({total})").is_visible()
    any_viewer.follow(tab.get_by_role("link", name=re.compile(r"^Routes \(")).click)
    assert sorted(any_viewer.column("Results")) == [
        "DELETE /orders/{order_id}",
        "GET /orders/{order_id}",
        "POST /orders",
    ]


def test_every_definition_is_among_the_results_for_its_name(viewer, shop, service):
    tab = viewer.open(shop, "search", q="::", **{"results.rows": 5000})
    found = set(
        tab.locator("td a").evaluate_all("all => all.map(a => new URLSearchParams(a.hash.split('?')[1]).get('id'))")
    )
    assert found == set(service.column("SELECT id FROM graph_entities WHERE kind <> 'file'"))


def test_filters_sorts_and_open_rows_survive_back_reload_sharing_and_dark(any_viewer, shop, service):
    tab = any_viewer.open(shop, "maps", name="quality")
    tab.get_by_label("Filter quality").fill("BACKEND function")
    any_viewer.sort("quality", "complexity", "highest first")
    tab.get_by_role("button", name="All columns of backend/").first.click()
    query = "SELECT complexity FROM quality WHERE kind = 'function' AND subject LIKE 'backend%' ORDER BY 1 DESC"
    assert list(map(int, any_viewer.column("quality", 5))) == service.column(query)
    assert "confidence" in tab.locator(".details").inner_text()
    chosen, shared = any_viewer.text(), tab.url

    def theme():
        return tab.locator("html").get_attribute("data-theme")

    before = theme()
    tab.get_by_role("button", name="Dark").click()
    assert any_viewer.text() == chosen
    any_viewer.follow(tab.locator("td a").first.click)
    any_viewer.follow(tab.go_back)
    assert any_viewer.text() == chosen
    tab.goto("about:blank")
    tab.goto(shared)
    tab.reload()
    any_viewer.settled()
    assert any_viewer.text() == chosen
    assert tab.get_by_label("Filter quality").input_value() == "BACKEND function"
    assert theme() != before


def test_back_and_reload_return_to_the_same_place_on_the_page(viewer, shop):
    tab = viewer.open(shop, "maps", name="identity")
    far = tab.locator("td a").nth(60)
    far.scroll_into_view_if_needed()
    place = tab.evaluate("scrollY")
    viewer.follow(far.click)
    assert tab.evaluate("scrollY") == 0
    viewer.follow(tab.go_back)
    assert tab.evaluate("scrollY") == place > 0
    tab.wait_for_function("() => history.state.top === scrollY", polling=5)
    tab.reload()
    assert viewer.settled().evaluate("scrollY") == place


def test_a_choice_on_the_treemap_keeps_the_filter(viewer, shop):
    tab = viewer.open(shop, "treemap", files="all")
    tab.get_by_label("Filter Files").fill("pricing")
    viewer.follow(tab.get_by_role("link", name="Churn").click)
    assert sorted(viewer.column("Files")) == ["backend/shop/pricing.py", "backend/tests/test_pricing.py"]


def test_show_more_moves_the_focus_to_the_first_new_row(any_viewer, shop):
    tab = any_viewer.open(shop, "maps", name="identity")
    tab.get_by_role("button", name="Show more").press("Enter")
    assert tab.evaluate("document.activeElement.sectionRowIndex") == 100


@pytest.mark.parametrize(
    ("view", "key", "what"),
    [
        ("architecture", "file", "file"),
        ("architecture", "component", "component"),
        ("maps", "name", "map"),
        ("definition", "id", "definition"),
        ("routes", "id", "route"),
        ("tables", "id", "table"),
        ("people", "name", "person"),
        ("treemap", "folder", "folder"),
    ],
)
def test_an_address_of_nothing_says_so_and_offers_similar_names(viewer, shop, view, key, what):
    viewer.open(shop, view, **{key: "old/pricing.py"})
    assert f"This report has no {what} “old/pricing.py”" in viewer.text()
    assert viewer.column("Results")[0] == "backend/shop/pricing.py"


def test_an_address_with_nonsense_is_harmless(any_viewer, shop):
    any_viewer.open(shop, "constructor")
    assert "This report has no page “constructor”" in any_viewer.text()
    any_viewer.open(shop, "maps", name="risk", **{"risk.sort": "-nothing", "risk.rows": "-x", "risk.open": "9e9"})
    assert any_viewer.column("risk")[0].startswith("backend/shop/pricing.py")


def test_the_keyboard_leads_from_a_component_to_a_file_and_its_definitions(viewer, shop, service):
    path, component = service.rows("SELECT path, component FROM component_files WHERE path LIKE '%/pricing.py'")[0]
    tab = viewer.open(shop, "architecture")
    for wanted in (urlencode({"component": component}), urlencode({"file": path})):
        for _ in range(60):
            tab.keyboard.press("Tab")
            if tab.evaluate("document.activeElement.hash ?? ''").endswith(wanted):
                break
        viewer.follow(lambda: tab.keyboard.press("Enter"))
    assert tab.locator("h1").inner_text() == path
    assert "order_total" in viewer.column("Definitions")
