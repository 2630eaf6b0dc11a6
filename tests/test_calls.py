import json

import pytest

from librarian.analysis.resolution.calibration import Count, judge, shipped_counts
from librarian.analysis.resolution.rules import WEAK, Rule
from tests.harness import Project

FILES = {
    "shop/__init__.py": "from .stock import count as count\n",
    "shop/stock.py": '''
        def count():
            return len([])

        def unused():
            """Not like count."""

        class Store:
            def __init__(self): ...
            def save(self): ...
            def close_books(self): self.save()

        class Disk(Store):
            def save(self): count()

        class Cloud(Store):
            def save(self): ...

        class Bucket(Cloud):
            def sync(self): self.save()

        class Ledger:
            def close_books(self): ...
        ''',
    "shop/app.py": """
        from shop import count
        from shop.stock import Store

        def report(thing, unused):
            count()
            count()
            thing.close_books()
            unused()

        def main():
            report(Store(), {"count": count})
        """,
    "shop/broken.py": "def f():\n    x = = unused\n",
    "docs/guide.md": "Call `count` first, not `recount`.\n",
    "templates/page.html": "{{ count() }}\n",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calls")
    project = Project.create(folder / "shop", folder / "home")
    project.commit(FILES)
    project.refresh()
    return project


def names(rows):
    return [row["id"].partition("::")[2] for row in rows]


def test_callers_come_with_the_lines_of_their_calls_and_a_measured_confidence(shop):
    report, save = shop.results("callers", "count")
    assert (report["id"], report["line"], report["end_line"]) == ("shop/app.py::report", 4, 8)
    assert [place["line"] for place in report["evidence"]] == [5, 6]
    assert (report["rule"], report["confident"], report["confidence"]["kind"]) == ("import", True, "measured")
    assert (save["id"], save["rule"]) == ("shop/stock.py::Disk.save", "scope")


def test_depth_follows_confident_calls_only(shop):
    rows = shop.results("callers", "count", "--depth", "5")
    found = {name: row["depth"] for name, row in zip(names(rows), rows, strict=True)}
    assert found == {"report": 1, "Disk.save": 1, "main": 2, "Store.close_books": 2}
    (guess,) = shop.results("callers", "Store.close_books", "--depth", "5")
    assert (guess["name"], guess["rule"], guess["confident"]) == ("report", "shared_name", False)


def test_a_call_may_reach_the_overrides_of_its_receivers_subtypes_only(shop):
    rows = shop.results("callees", "Store.close_books")
    assert dict(zip(names(rows), (row["rule"] for row in rows), strict=True)) == {
        "Store.save": "self",
        "Disk.save": "dispatch",
        "Cloud.save": "dispatch",
    }
    assert names(shop.results("callees", "Bucket.sync")) == ["Cloud.save"]


def test_a_class_and_a_file_have_callers(shop):
    assert names(shop.results("callers", "Store")) == ["main"]
    assert names(shop.results("callers", "shop/stock.py")) == ["report", "main"]


def test_no_callers_is_none_found_with_the_reasons_to_doubt_it(shop):
    reply = shop.json("callers", "unused")
    assert reply["results"] == []
    assert [one["description"] for one in reply["defeaters"]] == [
        "1 file with that name in it did not parse whole: shop/broken.py:2",
        "1 call of that name could not be resolved: shop/app.py:8",
    ]
    assert "none found" in shop.run("callers", "unused").out


def test_calls_that_lead_nowhere_are_counted(shop):
    assert shop.json("callees", "count")["definitions"][0]["outside_calls"] == {"count": 1, "names": ["len"]}
    assert shop.json("callees", "report")["defeaters"][0]["description"] == "1 call could not be resolved: unused."


def test_an_ambiguous_name_shares_the_limit_between_its_definitions(shop):
    reply = shop.json("callers", "save", "--limit", "3")
    assert (len({row["of"] for row in reply["results"]}), reply["total"], reply["truncated"]) == (3, 4, True)


def test_references_list_every_kind_of_use_and_then_the_text(shop):
    rows = shop.results("references", "count")
    assert [(row["kind"], row["path"], row["line"]) for row in rows] == [
        ("export", "shop/__init__.py", 1),
        ("import", "shop/app.py", 1),
        ("call", "shop/app.py", 5),
        ("call", "shop/app.py", 6),
        ("value", "shop/app.py", 11),
        ("call", "shop/stock.py", 13),
        ("doc", "shop/stock.py", 5),
        ("doc", "docs/guide.md", 1),
        ("text", "templates/page.html", 1),
    ]
    assert rows[-1]["text"] == "{{ count() }}"
    overrides = [row for row in shop.results("references", "Store.save") if row["kind"] == "override"]
    assert names(overrides) == ["Disk.save", "Cloud.save"]


def test_show_gives_callers_and_callees(shop):
    (row,) = shop.results("show", "report")
    assert names(row["callers"]) == ["main"]
    assert names(row["callees"]) == ["count", "Store.close_books", "Ledger.close_books"]
    assert "Callers: 1\n" in shop.run("show", "report").out


def test_export_gives_each_call_with_both_lines(shop):
    rows = [json.loads(line) for line in shop.run("export", "calls").out.splitlines()]
    (row,) = [row for row in rows if row["source"] == "shop/stock.py::Disk.save"]
    assert row.pop("confidence")["samples"] >= 30
    assert row == {
        "source": "shop/stock.py::Disk.save",
        "target": "shop/stock.py::count",
        "path": "shop/stock.py",
        "line": 13,
        "target_path": "shop/stock.py",
        "target_line": 1,
        "rule": "scope",
        "confident": True,
    }


def test_coverage_gives_the_share_of_calls_resolved(shop):
    (row,) = [row for row in shop.results("map", "language_coverage") if row["subject"] == "python"]
    assert [row[f"{name}_calls"] for name in ("resolved", "unresolved", "outside")] == [7, 2, 1]
    assert row["share_resolved"] == 0.778


def test_every_target_is_an_entity(shop):
    assert shop.rows("SELECT source, target FROM resolutions ANTI JOIN entities ON id = coalesce(target, source)") == []


def test_a_language_with_no_truth_data_is_never_measured_but_its_strong_rules_are_confident():
    for rule in Rule:
        confident, confidence = judge(shipped_counts(), "no such language", rule)
        assert confidence.kind in ("bounded", "absent")
        assert confident or rule in WEAK
    assert not judge(shipped_counts(), "no such language", Rule.SHARED_NAME)[0]


def test_confident_follows_from_the_measurement():
    counts = {"a": {"self": Count(79, 99, ("one",))}, "b": {"self": Count(999, 999, ("two",))}, "c": {}}
    verdicts = {folder: judge(counts, folder, Rule.SELF) for folder in counts}
    assert {folder: (sure, one.value, one.dataset) for folder, (sure, one) in verdicts.items()} == {
        "a": (False, 0.795, "one"),
        "b": (True, 0.9995, "two"),
        "c": (True, 0.9813, "one, two"),
    }


def test_a_guess_that_is_good_in_one_language_is_not_trusted_in_another():
    counts = {"a": {"unique_name": Count(500, 500, ("one",))}, "b": {"unique_name": Count(0, 4, ("two",))}}
    assert [judge(counts, folder, Rule.UNIQUE_NAME)[0] for folder in "abc"] == [True, False, False]
