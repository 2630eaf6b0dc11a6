import duckdb
import pytest

from librarian.engine import graph
from librarian.features.maps.validation import mark_unverified
from librarian.shipped import ROOT, sql
from librarian.store.snapshots import open_snapshot
from scripts.maps_page import page

MAPS = sorted(name for name, step in graph.steps().items() if step.is_map)


@pytest.mark.parametrize("name", MAPS)
def test_the_service_gives_the_map_rows_whose_evidence_resolves(service, name):
    rows = service.rows(f"""
        SELECT subject, pointer, CASE pointer.kind
            WHEN 'span' THEN files.path IS NOT NULL AND coalesce(pointer.line BETWEEN 1 AND pointer.end_line, true)
                AND coalesce(pointer.end_line <= greatest(files.lines, 1), true)
            WHEN 'commit' THEN pointer.ref IN {service.git("rev-list", "--all").split()}
            WHEN 'record' THEN pointer.ref IN (SELECT name FROM reports)
        END
        FROM (SELECT subject, unnest(evidence) AS pointer FROM {name}) LEFT JOIN files ON files.path = pointer.path
    """)
    assert rows, "Add what this map is about to tests/service/tree"
    assert [row for row in rows if not row[2]] == []
    assert service.column(f"SELECT failed_checks FROM build_log WHERE step = '{name}'") == ["{}"]


@pytest.mark.parametrize(
    ("row", "is_bad"),
    [
        ("'a', [whole_file('a')], deterministic()", False),
        ("NULL, [whole_file('a')], deterministic()", True),
        ("'a', []::evidence_pointer[], deterministic()", True),
        ("'a', [commit_pointer(NULL)], deterministic()", True),
        ("'a', [whole_file('a')], measured(1.5, 10, 'set')", True),
        ("'a', [whole_file('a')], absent(NULL)", True),
    ],
)
def test_the_check_on_every_map_finds_an_ungrounded_row(row, is_bad):
    with duckdb.connect() as connection:
        connection.execute(sql("schema/_types"))
        connection.execute(f"CREATE TABLE a (subject, evidence, confidence, defeaters) AS SELECT {row}, no_defeaters()")
        assert bool(connection.execute(sql("checks/rows_are_grounded").replace("{map}", "a")).fetchall()) == is_bad


def test_a_row_whose_evidence_does_not_resolve_is_marked_unverified(service):
    readme = {"kind": "span", "path": "README.md", "line": 1, "end_line": 5}
    on_a_branch = {"kind": "commit", "ref": service.git("rev-parse", "free-shipping")}
    cases = [
        ([readme, on_a_branch, {"kind": "record", "ref": "ruff.sarif"}], []),
        ([readme | {"end_line": 6}], [("high", "Unverified: README.md has no line 6.")]),
        ([readme, {"kind": "span", "path": "a.py"}], [("low", "Unverified: there is no file a.py.")]),
        ([{"kind": "commit", "ref": "abc"}], [("high", "Unverified: the history has no commit abc.")]),
        ([{"kind": "record", "ref": "a.xml"}], [("high", "Unverified: no report a.xml is imported.")]),
    ]
    rows = [{"subject": "a", "evidence": evidence, "defeaters": []} for evidence, _ in cases]
    with open_snapshot(service.repository) as snapshot:
        mark_unverified(snapshot.db, rows)
    found = [[(each["severity"], each["description"]) for each in row["defeaters"]] for row in rows]
    assert found == [expected for _, expected in cases]


def test_the_reference_page_is_current():
    current = (ROOT / "docs/reference/maps.md").read_text(encoding="utf-8") == page()
    assert current, "A map's header has changed. Run: scripts/run python scripts/maps_page.py"
