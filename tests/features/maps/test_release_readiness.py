def checklist(project):
    return {row["subject"]: row for row in project.results("map", "release_readiness")}


def test_the_service_is_held_back_by_a_test_an_advisory_and_a_removed_function(service):
    found = checklist(service)
    assert found["tests pass"]["items"] == ["backend/tests/test_pricing.py::test_members_ship_free_in_france"]
    assert found["no known vulnerability"]["items"] == ["EXAMPLE-2023-0001 in stdlib"]
    assert found["no security finding"]["items"] == ["S602 at backend/shop/export.py:9"]
    removed = found["no public name is removed"]
    assert (removed["verdict"], removed["since"]) == ("fail", "v1.0.0")
    assert removed["items"] == ["backend/shop/pricing.py::quote"]
    assert found["changed files have owners"]["verdict"] == "pass"
    assert "backend/shop/export.py" not in found["changed files have tests"]["items"]  # Untested, but unchanged.


def test_no_evidence_is_no_pass_and_a_name_that_only_moved_is_not_removed(project):
    old = "def moved(): ...\ndef _own(): ...\nclass Gone:\n    def too(self): ...\n"
    old += "class Kept:\n    def lifted(self): ...\n"
    go = "package p\nfunc Run() {\n}\n"
    project.commit(
        {"lib.py": old, "CHANGELOG.md": "# 1.0\n\n- Start `moved`\n", "p/a.go": go, "test_a.py": "def test(): ..."}
    )
    project.git("tag", "v1.0")
    new = "from new import moved\nclass Base:\n    def lifted(self): ...\nclass Kept(Base): ...\n"
    project.commit(
        {"lib.py": new, "new.py": "def moved(): ...\n", "p/a.go": "package p\n", "p/b.go": go, "test_a.py": None}
    )
    project.write({"junit.xml": '<testsuite name="a"><testcase name="b"/></testsuite>'})
    project.json("ingest", "junit.xml", "--commit", "v1.0")
    found = checklist(project)
    assert found["no public name is removed"]["items"] == ["lib.py::Gone"]
    assert found["changelog is updated"]["verdict"] == "fail"
    untested = found["changed files have tests"]
    assert (untested["verdict"], untested["items"]) == ("unknown", ["lib.py", "new.py", "p/b.go"])
    assert [(found[item]["verdict"], found[item]["reason"]) for item in ("tests pass", "no known vulnerability")] == [
        ("unknown", "The code has changed since junit.xml was written."),
        ("unknown", "No report is imported."),
    ]
