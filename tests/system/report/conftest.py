"""A real browser, which opens reports from `file://`, and the reports."""

import re
import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import sync_playwright

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
WIDTHS = {"laptop": 1280, "phone": 390}


class Viewer:
    def __init__(self, tab):
        self.tab, self.faults = tab, []
        tab.set_default_timeout(20_000)
        tab.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        tab.on("pageerror", lambda error: self.faults.append(error))
        tab.on("dialog", lambda dialog: self.faults.append(dialog))
        tab.on("request", lambda request: request.url.startswith("file:") or self.faults.append(request.url))

    def open(self, file, view, /, **values):
        self.tab.goto(f"{file.as_uri()}#{view}?{urlencode(values)}")
        return self.settled()

    def settled(self):
        self.tab.wait_for_function("() => document.querySelector('main').dataset.shown === location.hash", polling=5)
        return self.tab

    def follow(self, act):
        """Does something that changes the address, and gives the new page's heading."""
        before = self.tab.url
        act()
        self.tab.wait_for_function("before => location.href !== before", arg=before, polling=5)
        return self.settled().locator("h1").inner_text()

    def text(self, section=None):
        if not section:
            return self.tab.locator("main").inner_text()
        title = self.tab.locator("h2", has_text=re.compile(f"^{section}"))
        return self.tab.locator("section", has=title).inner_text()

    def column(self, table, number=1):
        cells = f'table[aria-label="{table}"] tbody tr:not(.details) td:nth-child({number})'
        return self.tab.locator(cells).all_inner_texts()

    def sort(self, table, column, order):
        """By its header where that shows, and otherwise by the menu."""
        if self.tab.viewport_size["width"] == WIDTHS["phone"]:
            self.tab.get_by_label(f"Sort {table}").select_option(label=f"{column}, {order}")
        else:
            self.tab.get_by_role("table", name=table).get_by_role("button", name=re.compile(f"^{column}")).click()


@pytest.fixture(scope="module")
def one_tab():
    if not BROWSER:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield Viewer(playwright.chromium.launch(executable_path=BROWSER, args=QUIET).new_page())


@pytest.fixture
def viewer(one_tab):
    one_tab.faults.clear()
    one_tab.tab.set_viewport_size({"width": WIDTHS["laptop"], "height": 800})
    yield one_tab
    assert one_tab.faults == []


@pytest.fixture(params=WIDTHS)
def any_viewer(viewer, request):
    viewer.tab.set_viewport_size({"width": WIDTHS[request.param], "height": 800})
    return viewer


@pytest.fixture(scope="session")
def shop(service, made_once):
    def write(folder):
        assert service.results("report", "--out", folder / "shop.html")[0]["left_out"] == []

    return made_once("shop-report", write) / "shop.html"
