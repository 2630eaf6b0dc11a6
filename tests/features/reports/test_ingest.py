import json
import os

from librarian.features.reports.stored import Report, standing
from librarian.store.ledger import Ledger

CODE = {"a.py": "def one():\n    return 1\n", "b.py": "def two():\n    return 2\n", ".gitignore": "out/\n"}


def lcov(hits):
    return "".join(f"SF:/ci/{path}\nDA:2,{count}\nend_of_record\n" for path, count in hits.items())


def covered(project):
    return project.rows("SELECT path, is_covered, is_stale FROM coverage_lines ORDER BY path")


def test_the_services_reports_land_on_its_files_and_tests(service):
    assert service.rows("SELECT tests FROM coverage_lines WHERE path = 'backend/shop/pricing.py' AND line = 37") == [
        (["backend/tests/test_pricing.py::test_members_ship_free_in_france"],)
    ]
    missed = service.column("SELECT line FROM coverage_lines WHERE path = 'web/src/money.ts' AND NOT is_covered")
    assert sorted(missed) == [3, 4]
    assert {
        ("backend/tests/test_pricing.py::test_members_ship_free_in_france", "failed"),
        ("backend/tests/test_api.py::TestOrders.test_only_staff_cancel", "passed"),
        ("worker/shipping/shipping_test.go::TestBackoffDoubles", "passed"),
    } <= set(service.rows("SELECT entity, outcome FROM test_results"))
    assert service.rows("SELECT rule, path, line FROM findings WHERE is_security") == [
        ("S602", "backend/shop/export.py", 9)
    ]
    assert service.rows("SELECT package, severity, fixed_in, path FROM advisories") == [
        ("stdlib", "high", ["1.99.0"], "worker/go.mod")
    ]
    assert service.rows("SELECT method, route FROM spans WHERE is_error AND kind = 'server'") == [("POST", "/orders")]
    assert service.rows("SELECT number, state, closes FROM work_items WHERE kind = 'pull_request'") == [
        (8, "merged", [7])
    ]
    assert service.column("SELECT name FROM reports WHERE len(changed) > 0") == []


def test_a_report_is_imported_once_and_doubted_where_its_files_change(project, commit_and_index):
    commit_and_index(project, CODE)
    project.write({"out/lcov.info": lcov({"a.py": 1, "b.py": 0, "gone.py": 1})})
    [row] = project.results("ingest", "out/lcov.info")
    assert (row["format"], row["records"], row["unmatched_paths"], row["is_new"]) == ("LCOV", 2, ["/ci/gone.py"], True)
    assert covered(project) == [("a.py", True, False), ("b.py", False, False)]

    entries = Ledger(project.repository).last_number()
    project.write(
        {"a.py": "def one():\n    return -1\n", "out/cut.info": "SF:a.py\nDA:2,", "out/new.info": lcov({"b.py": 1})}
    )
    reply = project.json("ingest", "out/lcov.info")
    assert not reply["results"][0]["is_new"]
    assert "such as a.py" in reply["defeaters"][0]["description"]
    assert covered(project) == [("a.py", True, True), ("b.py", False, False)]

    refused = project.run("ingest", "out/new.info", "out/cut.info")
    assert refused.status == 2
    assert "out/cut.info cannot be imported: it looks like LCOV, but it is cut short" in refused.err
    assert "nowhere is not a commit" in project.run("ingest", "out/new.info", "--commit", "nowhere").err
    assert "no such file" in project.run("ingest", "missing.xml").err
    assert Ledger(project.repository).last_number() == entries


def test_a_report_on_an_older_commit_is_doubted_only_on_what_changed_since(project):
    old = project.commit(CODE)
    project.commit({"a.py": "\ndef one():\n    return 11\n", "new.py": "x = 1\n"})
    token = "ghp_" + "a1" * 18
    results = [
        {"message": {"text": token}, "locations": [{"physicalLocation": {"artifactLocation": {"uri": path}}}]}
        for path in ("a.py", "b.py", "new.py")
    ]
    run = {"tool": {"driver": {"name": "lint"}}, "results": results}
    project.write({"out/lint.sarif": json.dumps({"version": "2.1.0", "runs": [run]})})
    project.json("ingest", "out/lint.sarif", "--commit", old)
    assert project.rows("SELECT path, defeaters[1].kind FROM findings ORDER BY path") == [
        ("a.py", "file_changed"),
        ("b.py", None),
        ("new.py", "file_changed"),
    ]
    assert token.encode() not in Ledger(project.repository).path.read_bytes()


def test_a_build_imports_the_reports_that_the_project_names(project, tmp_path):
    project.commit(CODE | {"librarian.toml": '[reports]\npaths = ["out/*.info"]\n'})
    project.write({"out/a.info": lcov({"a.py": 0, "b.py": 1})})
    (tmp_path / "outside.info").write_text(lcov({"a.py": 1}))
    (project.root / "out/link.info").symlink_to(tmp_path / "outside.info")
    saved_later = (project.root / "out/a.info").stat().st_mtime + 60
    os.utime(project.root / "b.py", (saved_later, saved_later))
    project.refresh()
    assert covered(project) == [("a.py", False, False), ("b.py", True, True)]
    assert project.refresh()["results"] == []

    project.write({"out/a.info": lcov({"a.py": 1}), "out/cut.info": "SF:a.py\n"})
    project.refresh()
    assert covered(project)[0] == ("a.py", True, False)
    [gap] = project.column("SELECT missing FROM gaps WHERE category = 'reports'")
    assert gap.startswith("out/cut.info, named in librarian.toml, cannot be imported")

    project.write({"librarian.toml": '[reports]\npaths = ["../outside.info"]\n'})
    assert "Give a path in the repository" in project.run("refresh").err


def report(name, commit, scopes, checkout="here"):
    return Report(name, "findings", "SARIF", name + commit, commit, checkout, 0, "", scopes, {}, [], None)


def test_a_later_report_replaces_an_earlier_one_only_where_they_overlap():
    known = {"old": report("1.sarif", "c1", ["ruff", "eslint"]), "new": report("2.sarif", "c2", ["ruff"])}
    assert standing(known, "here") == {"old": ["eslint"], "new": ["ruff"]}


def test_the_shards_of_one_commit_stand_together_and_a_rerun_replaces_its_own():
    known = {key: report(name, "c1", ["ruff"]) for key, name in [("a", "1.sarif"), ("b", "2.sarif"), ("c", "1.sarif")]}
    assert set(standing(known, "here")) == {"b", "c"}


def test_a_worktree_keeps_its_own_report():
    known = {"own": report("1.sarif", "c1", ["ruff"]), "theirs": report("1.sarif", "c2", ["ruff"], "there")}
    assert (set(standing(known, "here")), set(standing(known, "third"))) == ({"own"}, {"theirs"})


def verdict(project, item):
    return project.column(f"SELECT verdict FROM release_readiness WHERE subject = '{item}'")


def test_a_run_of_no_tests_is_imported_and_is_no_pass(project, commit_and_index):
    commit_and_index(project, CODE)
    project.write({"out/junit.xml": '<testsuites><testsuite name="pytest" errors="0" tests="0"/></testsuites>'})
    assert [(row["format"], row["records"]) for row in project.results("ingest", "out/junit.xml")] == [("JUnit XML", 0)]
    assert verdict(project, "tests pass") == ["unknown"]


def test_a_file_that_a_linter_could_not_parse_is_a_gap_and_the_other_results_stand(project, commit_and_index):
    def said(text, path):
        place = {"physicalLocation": {"artifactLocation": {"uri": path}, "region": {"startLine": 1}}}
        return {"level": "error", "message": {"text": text}, "locations": [place]}

    run = {
        "tool": {"driver": {"name": "ESLint"}},
        "results": [said("Unused", "a.py") | {"ruleId": "no-unused-vars"}],
        "invocations": [{"executionSuccessful": False, "toolConfigurationNotifications": [said("Parsing", "b.py")]}],
    }
    commit_and_index(project, CODE).write({"out/lint.sarif": json.dumps({"version": "2.1.0", "runs": [run]})})
    project.json("ingest", "out/lint.sarif")
    found = project.rows("SELECT path, rule FROM findings ORDER BY path")
    assert found == [("a.py", "no-unused-vars"), ("b.py", "tool-error")]
    gaps = project.json("map", "quality")["gaps"]
    assert [gap["subjects"] for gap in gaps if gap["category"] == "findings"] == [["b.py"]]
    assert verdict(project, "no security finding") == ["unknown"]
