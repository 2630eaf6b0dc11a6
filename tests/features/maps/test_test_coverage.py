PRICING = "backend/shop/pricing.py"


def rows(project, *target):
    found = project.results("map", "test_coverage", *target, "--limit", "1000")
    return {row["subject"]: row for row in found if row["kind"] != "component"}


def test_lines_that_ran_and_tests_that_reach_are_kept_apart(service):
    found = rows(service)
    tax = found[f"{PRICING}::add_tax"]
    assert (tax["status"], tax["distance"]) == ("run", 2)
    assert "backend/tests/test_pricing.py::test_total_includes_tax" in tax["reached_by"]
    assert found["backend/shop/orders.py::place_order"]["distance"] == 2  # By a request to its route.
    shipping = found[f"{PRICING}::shipping_cost"]
    assert (shipping["status"], shipping["lines_run"], shipping["lines_measured"]) == ("partly run", 5, 16)
    skipped = "backend/tests/test_pricing.py::test_islands_cost_more"
    assert skipped in shipping["reached_by"]
    assert shipping["run_by"] == ["backend/tests/test_pricing.py::test_members_ship_free_in_france"]


def test_a_function_that_was_only_defined_has_not_run(service):
    found = rows(service)
    for function in (
        f"{PRICING}::_legacy_rounding",
        "web/src/client.ts::readOrder",
        "worker/shipping/shipping.go::Ship",
    ):
        assert (found[function]["status"], found[function]["reached_by"]) == ("not run", [])
    assert not any(subject.startswith("backend/tests/") for subject in found)


def test_a_file_has_the_share_of_its_functions_that_are_tested(service):
    file = rows(service, PRICING)[PRICING]
    assert (file["tested"], file["functions"], file["share_tested"], file["confidence"]["value"]) == (4, 5, 0.8, 0.95)


def test_without_a_report_lines_are_unknown_and_a_stale_one_is_doubted(project):
    code = "def parse():\n    return _split()\ndef _split():\n    return _split()\n"
    code += "def dump():\n    pass\ndef load():\n    pass\n"
    tests = "import lib\ndef test_it():\n    lib.parse()\ndef test_dump():\n    getattr(lib, NAME)()\n"
    old = project.commit({"lib.py": code, "other.py": "def f():\n    pass\n", "test_lib.py": tests})
    project.refresh()
    reply = project.json("map", "test_coverage", "lib.py")
    assert {row["subject"]: (row["status"], row["lines_run"]) for row in reply["results"]} == {
        "lib.py::parse": ("reached", None),
        "lib.py::_split": ("reached", None),
        "lib.py::dump": ("named", None),
        "lib.py::load": ("no known test", None),
        "lib.py": ("partly tested", None),
    }
    assert [gap["action"] for gap in reply["gaps"]] == ["librarian ingest coverage.xml"]

    project.write({"other.py": "def f():\n    return 1\n", "lcov.info": "SF:other.py\nDA:2,1\nend_of_record\n"})
    project.json("ingest", "lcov.info", "--commit", old)
    found = rows(project, "other.py")
    assert [[d["kind"] for d in found[s]["defeaters"]] for s in ("other.py::f", "other.py")] == [["file_changed"]] * 2
