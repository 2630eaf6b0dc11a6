import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.sources.declared import read


def declared(path, text):
    return list(read(path, "config", textwrap.dedent(text).lstrip("\n")))


def test_sql_gives_columns_and_keys_in_any_dialect():
    first, second, third = declared(
        "schema.sql",
        """
        -- CREATE TABLE commented (a INT);
        CREATE TABLE IF NOT EXISTS public."users" (id serial PRIMARY KEY, team int REFERENCES teams (id));
        INSERT INTO users VALUES ('; CREATE TABLE quoted (a INT)');
        CREATE TABLE `pairs` (`a` INT(4) UNSIGNED, b INT, PRIMARY KEY (a, b), FOREIGN KEY (a) REFERENCES users(id));
        ALTER TABLE users DROP COLUMN team;
        -- +goose Down
        DROP TABLE users;
        """,
    )
    assert (first.line, first.name, first.parts["columns"]) == (2, "users", ["id", "team"])
    assert (first.parts["primary_key"], first.parts["foreign_keys"]) == (["id"], ["team teams"])
    assert (second.parts["primary_key"], second.parts["foreign_keys"]) == (["a", "b"], ["a users"])
    assert (third.line, third.kind, third.parts["dropped"]) == (5, "migration", ["team"])


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("a.sql", "CREATE TABLE a (b INT,, ((", "the definition of a"),
        ("openapi.yaml", "openapi: 3.0.0\npaths: [", "not valid YAML"),
        ("compose.yml", "services:\n  a: {", "not valid YAML"),
        ("config.toml", "a = ", "not valid TOML"),
    ],
)
def test_a_malformed_file_names_its_cause(path, text, cause):
    assert [cause in one.name for one in declared(path, text) if one.kind == "unread"] == [True]


@pytest.mark.parametrize(
    "text",
    [
        """
        {"swagger": "2.0", "info": {"title": "paths { of a note"}, "paths": {
          "/note/{id}": {
            "delete": {"summary": "Get or post a note", "responses": {"post": {}}}},
          "\\/note/{id}/image": {
            "delete": {}}, "/note":
          {"post": {}}}}
        """,
        """
        {"swagger": "2.0", "paths": { // A stray } in a comment.
          "/note/{id}": {
            "delete": {},},
          "/note/{id}/image": {
            "delete": {}}, "/note":
          {"post": {}}}}
        """,
    ],
)
def test_an_operation_in_json_has_its_own_line_though_paths_share_words(text):
    found = [(one.line, one.operation, one.name) for one in declared("docs/spec.json", text)]
    assert found == [(3, "DELETE", "/note/{id}"), (5, "DELETE", "/note/{id}/image"), (6, "POST", "/note")]


def test_a_helm_template_is_no_fault_and_reads_its_values():
    rows = declared("chart/templates/app.yaml", "apiVersion: v1\n{{- if .Values.image.tag }}\na: {{ x }}: [\n")
    assert [(one.operation, one.name) for one in rows] == [("read", "image.tag")]


def test_each_kubernetes_document_keeps_its_lines():
    rows = declared(
        "k8s.yaml",
        """
        apiVersion: v1
        kind: ConfigMap
        data: {MODE: fast}
        ---
        apiVersion: batch/v1
        kind: CronJob
        metadata: {name: sweep}
        spec:
          schedule: "0 3 * * *"
          jobTemplate: {spec: {template: {spec: {containers: [{command: [sweep], env: [{name: DAYS}]}]}}}}
        """,
    )
    assert [(one.line, one.operation, one.name) for one in rows] == [
        (3, "override", "MODE"),
        (7, "scheduled", "sweep"),
        (10, "override", "DAYS"),
    ]


def test_the_values_of_a_real_env_file_are_never_kept():
    assert [(one.name, one.parts) for one in declared(".env.local", "export A=1\n# B=2")] == [("A", {})]
    assert declared(".env.example", 'A = "1" # one')[0].parts == {"default": ["1"]}


def test_graphql_gives_the_fields_of_its_root_types_only():
    text = 'type Book { title: String }\nextend type Query {\n "a: b"\n books(first: Int, by: By = {a: 1}): [Book!]\n}'
    assert [(one.line, one.operation, one.name) for one in declared("a.graphql", text)] == [(4, "Query", "books")]


PATHS = "a.sql a.prisma a.proto a.graphql openapi.yaml compose.yml values.yaml config.toml .env Dockerfile Procfile"
PIECES = [
    *("CREATE TABLE a (", "ALTER TABLE a ", "b INT", "model A {\n", "rpc A(B) returns (C)", "type Query {", "a: "),
    *("openapi: 3.0\n", "paths:", "services:", "groups:", "apiVersion: v1\n", "spec: ", "/a:", "get: ", "ENV ", "A="),
    *("\n", "\n ", "\n  ", "- ", "---\n", "(", ")", "{", "}", "[", "]", ";", "'", '"', "/*", "\0"),
]


@given(st.sampled_from(PATHS.split()), st.lists(st.sampled_from(PIECES), max_size=15).map("".join))
def test_any_text_gives_rows_that_lie_in_it(path, text):
    assert all(1 <= one.line <= text.count("\n") + 1 for one in read(path, "config", text))
