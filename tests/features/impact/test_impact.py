"""`impact` and the change_impact map."""

from unittest import mock

import pytest

from librarian.features.impact import steps
from tests.harness import Project

SHOP = "backend/shop/"


def reached(project, *arguments):
    return {row["id"]: row for row in project.results("impact", *arguments, "--by", "entity") if row["depth"]}


def test_a_file_is_ranked_by_chance_and_a_young_repository_says_that_it_uses_the_prior(service):
    reply = service.json("impact", SHOP + "pricing.py")
    first = reply["results"][0]
    assert (first["path"], first["confidence"]["kind"]) == ("backend/tests/test_pricing.py", "measured")
    assert "tests it" in first["reasons"]
    chances = [row["confidence"].get("value", 0) for row in reply["results"]]
    assert chances == sorted(chances, reverse=True)
    assert SHOP + "pricing.py" not in [row["path"] for row in reply["results"]]
    assert any("comes from a prior" in gap["missing"] for gap in reply["gaps"])


def test_a_function_leads_with_its_callers_and_their_chains(service):
    rows = service.results("impact", "order_total", "--by", "entity")
    depths = [row["depth"] or 9 for row in rows]
    assert depths == sorted(depths)
    found = {row["id"]: row for row in rows}
    client = found["web/src/client.ts::createOrder"]
    assert client["reasons"][0] == (
        "createOrder requests POST /orders of create_order, which calls place_order, which calls order_total"
    )
    assert [each["path"] for each in client["evidence"][:3]] == [
        "web/src/client.ts",
        SHOP + "api.py",
        SHOP + "orders.py",
    ]
    assert not {SHOP + "orders.py::find_order", "web/src/client.ts::readOrder"} & found.keys()
    assert "place_order calls order_total" in service.run("impact", "order_total").out


def test_a_field_reaches_the_type_that_mirrors_it_and_targets_add_up(service):
    assert "web/src/client.ts::OrderOut" in reached(service, "OrderOut.state", "--path", "backend")
    both = reached(service, "find_order", "place_order")
    assert both[SHOP + "api.py::read_order"]["of"] == SHOP + "orders.py::find_order"
    assert both[SHOP + "api.py::create_order"]["of"] == SHOP + "orders.py::place_order"


def test_no_users_is_a_doubt_and_an_unknown_target_is_bad_input(service):
    reply = service.json("impact", "_legacy_rounding")
    assert not any(row["depth"] for row in reply["results"])
    assert any("No use outside" in each["description"] for each in reply["defeaters"])
    assert service.run("impact", "order_total", "no_such_name").status == 2


def test_the_map_says_why_and_claims_no_tie_that_is_not_there(service):
    why = dict(service.rows(f"SELECT other_path, reasons FROM change_impact WHERE subject = '{SHOP}pricing.py'"))
    assert "calls it" in why[SHOP + "orders.py"]
    assert any(each.startswith("shares ") and "order_total" in each for each in why[SHOP + "orders.py"])
    assert "is used by it" in why[SHOP + "settings.py"]
    assert not {"calls it", "tests it"} & {*why[SHOP + "settings.py"], *why.get("worker/shipping/shipping_test.go", [])}


def test_the_map_leads_with_source_files(service):
    subjects = [row["subject"] for row in service.results("map", "change_impact", "--limit", "1000")]
    source = set(service.column("SELECT path FROM file_roles WHERE is_source"))
    kinds = [subject in source for subject in subjects]
    assert (kinds[0], kinds[-1], kinds) == (True, False, sorted(kinds, reverse=True))


CATALOGUE = {
    "server/models.py": (
        "class ItemBase:\n    title: str\n\nclass Stored(ItemBase):\n    id: int\n\n"
        "class ItemPublic(Stored):\n    owner: str\n\nclass Note:\n    text: str\n"
    ),
    "web/types.gen.ts": "export type ItemPublic = { title: string; id: number }\nexport type Note = { text: string }\n",
    "web/Edit.tsx": (
        'import type { ItemPublic } from "./types.gen"\ninterface Props { item: ItemPublic }\n'
        "export const Edit = ({ item }: Props) => <b>{item.title}</b>\n"
    ),
    "web/Memo.tsx": 'import type { Note } from "./types.gen"\nexport const Memo = (note: Note) => <b>{note.text}</b>\n',
    "tests/conftest.py": "from server.models import Note\ndef note():\n    return Note()\n",
    "tests/test_notes.py": "from server.models import Note\ndef test_note():\n    assert Note()\n",
}


@pytest.fixture(scope="module")
def grown(tmp_path_factory):
    """Forty commits, in which each of two files has a partner that nothing but history ties it to."""
    folder = tmp_path_factory.mktemp("impact")
    project = Project.create(folder / "grown", folder / "home")
    hub = "def log():\n    pass\n\nclass Shape:\n    def area(self):\n        pass\n"
    users = "from hub import log, Shape\nclass Disc(Shape):\n    def area(self):\n        pass\n"
    project.commit({"hub.py": hub, "users.py": users + "".join(f"def f{n}():\n    log()\n" for n in range(600))})
    project.commit(CATALOGUE)
    for n in range(40):
        names = ("north", "east", "gone", "hidden") if n % 2 else ("south", "west")
        project.commit({f"{name}.py": f"x = {n}\n" for name in names}, f"Set x to {n}")
    project.write({"gone.py": None, "hidden.py": b"\0binary", "fresh.py": "from hub import log\nlog()\n"}).refresh()
    return project


def test_enough_history_gives_its_own_chances_and_no_file_that_is_gone_or_skipped(grown):
    reply = grown.json("impact", "north.py")
    chances = {row["path"]: row["confidence"] for row in reply["results"]}
    assert chances["east.py"]["dataset"] == "this repository's own commits"
    assert chances["east.py"]["value"] > 0.8 > 0.1 > chances["west.py"]["value"]
    assert "changed with it in 20 of 20 commits" in reply["results"][0]["reasons"]
    assert not {"gone.py", "hidden.py"} & chances.keys()
    assert "impact" not in [gap["category"] for gap in reply["gaps"]]


def test_a_hub_is_cut_to_the_limit_and_an_uncommitted_user_has_no_number(grown):
    reply = grown.json("impact", "log", "--by", "entity", "--limit", "5")
    assert (len(reply["results"]), reply["total"] > 600) == (5, True)
    assert any("100 were not" in each["description"] for each in reply["defeaters"])
    assert {row["path"]: row["confidence"]["kind"] for row in grown.results("impact", "log")}["fresh.py"] == "absent"
    assert ["fresh.py"] in [gap["subjects"] for gap in grown.json("impact", "fresh.py")["gaps"]]


def test_a_method_reaches_its_overrides_and_what_it_overrides(grown):
    assert reached(grown, "Shape.area")["users.py::Disc.area"]["reasons"][0] == "Disc.area overrides Shape.area"
    assert "hub.py::Shape.area" in reached(grown, "Disc.area")


def test_eval_back_tests_impact(grown):
    (result,) = [row for row in grown.results("eval", "--commits", "4") if row["task"] == "impact"]
    assert (result["cases"], result["figures"]["recall@5"], result["figures"]["precision@1"]) == (4, 1, 1)


@pytest.mark.parametrize("target", ["ItemBase", "ItemBase.title"])
def test_a_base_model_reaches_the_generated_type_and_the_components_that_use_it(grown, target):
    found = {name: row["depth"] for name, row in reached(grown, target).items() if name.startswith("web/")}
    assert found == {"web/types.gen.ts::ItemPublic": 1, "web/Edit.tsx::Props": 2, "web/Edit.tsx::Edit": 3}


def test_a_fixture_file_is_not_said_to_test_what_it_uses(grown):
    why = dict(grown.rows("SELECT other_path, reasons FROM change_impact WHERE subject = 'server/models.py'"))
    assert [path for path, reasons in why.items() if "tests it" in reasons] == ["tests/test_notes.py"]
    assert "calls it" in why["tests/conftest.py"] or "imports it" in why["tests/conftest.py"]


def test_an_edit_reads_no_history_and_one_more_commit_needs_no_new_fit(grown):
    with (
        mock.patch.object(steps, "read_history", wraps=steps.read_history) as read,
        mock.patch.object(steps, "cases_of", wraps=steps.cases_of) as asked,
    ):
        grown.write({"south.py": "x = -1\n", "west.py": "x = -1\n"}).refresh()
        assert not read.called
        grown.git("commit", "-q", "-m", "Set x below zero", "south.py", "west.py")
        grown.refresh()
    assert (read.called, asked.called) == (True, False)
    assert grown.column("SELECT is_own FROM impact_model") == [True]
