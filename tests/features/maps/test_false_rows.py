"""Rows that look right by a simple rule and are not."""

import json

import pytest

from librarian.features.history.pages import read_page

PEERS = {"node_modules/kit": {"version": "1.0.0", "peerDependencies": {"@paint/core": "^1"}}}
FILES = {
    "package.json": json.dumps({"name": "a", "dependencies": {"kit": "1", "@paint/core": "1", "idle": "1"}}),
    "package-lock.json": json.dumps({"packages": PEERS}, indent=2),
    "src/store.ts": """
        import 'kit'
        export interface Clearable { clear(): void; (text: string): void }
        export abstract class Store {
          abstract load(): void
          abstractName() { return 'store' }
        }
        export function page(all) {
          if (all) return fetch('/notes')
          return fetch('/notes/mine')
        }
    """,
    "src/Priced.java": """
        interface Priced {
          int price();
          default int twice() { return 2 * price(); }
        }
    """,
}


@pytest.fixture(scope="module")
def app(indexed_project):
    return indexed_project(FILES)


def test_a_signature_with_no_body_is_not_a_function_to_test(app):
    rows = app.rows("SELECT split_part(subject, '::', 2) FROM test_coverage WHERE contains(subject, '::') ORDER BY ALL")
    assert rows == [("Priced.twice",), ("Store.abstractName",), ("page",)]


def test_two_requests_in_one_function_are_no_flow(app):
    assert app.rows("SELECT kind FROM data_flow WHERE subject = 'src/store.ts::page'") == [("source",)]


def test_a_peer_is_not_unused_and_an_unused_javascript_package_does_not_lead(app):
    rows = [(row["target"], row["status"]) for row in app.results("map", "dependency") if row["kind"] == "package"]
    assert rows == [("kit", "used"), ("@paint/core", "named"), ("idle", "unused")]


def test_a_bold_line_heads_the_list_of_features_after_it():
    page = "# Notes\n\n**Feature overview:**\n- Tags\n- Search\n\n**Demo:**\n- A link\n\n**Planned features**\n- Sync\n"
    assert [fact.text for fact in read_page("docs/about.md", page)] == ["Tags", "Search"]
