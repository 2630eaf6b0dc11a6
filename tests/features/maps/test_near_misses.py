"""Rows that look right and are not, beside the like rows that are."""

import pytest

from tests.harness import Project

FILES = {
    "README.md": """
        # Features
        - Report builders, for everyone
        - Flask for the pages
        - Flask Cloud hosting
        - Fun to use
    """,
    "docs/sending.md": "Call `send_mail`.\n",
    "docs/reading.md": "Call `read_mail`.\n",
    "pyproject.toml": '[project]\nname = "a"\ndependencies = ["flask"]\n[project.scripts]\nmailer = "app.mail:main"\n',
    "web/package.json": '{"name": "web", "main": "index.js"}',
    "web/index.js": "export const hooks = { opened() { return 1 } }\nexport function plain() { return 2 }\n",
    "web/test_card.tsx": "export const Card = () => null\n",
    "app/mail.py": "def send_mail(): ...\ndef read_mail(): ...\n# TODO: batch them, #4\n",
    "app/report_builder.py": """
        import os, subprocess
        def wipe(): subprocess.run(["wipe"])
        def before():
            wipe()
            return os.environ["HOME"]
        def after():
            os.environ["APP_MODE"]
            wipe()
        def load(names):
            for name in names: open(name)
        def optional():
            try: import fast
            except ImportError: pass
        def careless():
            try: wipe()
            except OSError: pass
    """,
    "app/pages.py": """
        from flask import Flask
        app = Flask(__name__)
        @app.route("/form", methods=["GET", "POST"])
        def form():
            for name in NAMES: open(name)
            open("saved", "w")
    """,
    "go.mod": "module example.com/m\n",
    "core.go": 'package m\ntype File struct{}\nfunc (File) Flush() {}\nfunc (File) String() string { return "" }\n',
    "plugin/plugin.go": 'package plugin\nimport "example.com/m"\ntype Flusher interface { Flush() }\nvar F m.File\n',
    "job.lua": "function run() end\n",
}


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    project = Project.create(folder / "project", folder / "home")
    project.commit(FILES, "Start send_mail and read_mail")
    mail = FILES["app/mail.py"]
    project.commit({"app/mail.py": mail + "#\n"}, "Make send_mail retry, fixes #4", date="2024-02-01T12:00:00Z")
    project.commit({"app/mail.py": mail}, "Reformat read_mail", date="2024-03-01T12:00:00Z")
    project.refresh()
    with project.kept_open():
        yield project


def test_a_page_is_behind_only_when_a_later_commit_speaks_of_what_it_names(mixed):
    assert mixed.rows("SELECT subject, commits_since, detail FROM documentation WHERE status = 'behind'") == [
        ("docs/sending.md", 1, "Since: Make send_mail retry, fixes #4")
    ]


def test_a_method_that_the_language_describes_needs_no_doc(mixed):
    query = "SELECT subject FROM documentation WHERE subject LIKE 'core.go::File.%'"
    assert mixed.column(query) == ["core.go::File.Flush"]


def test_a_reformatting_is_not_a_files_last_change(mixed):
    assert mixed.column("SELECT last_on::VARCHAR FROM evolution WHERE subject = 'app/mail.py'") == ["2024-02-01"]


def test_a_feature_is_tied_to_code_whose_name_it_spells(mixed):
    assert [(row["status"], row["code"]) for row in mixed.results("map", "product")] == [
        ("named_alike", ["app/report_builder.py"]),
        ("named_alike", ["app/pages.py"]),
        ("untraced", []),
        ("untraced", []),
    ]


@pytest.mark.parametrize("name", ["api", "runtime_behavior"])
def test_a_console_script_is_a_program_and_a_librarys_main_file_is_not(mixed, name):
    assert mixed.rows(f"SELECT name, subject FROM {name} WHERE kind = 'program'") == [("mailer", "app/mail.py")]


def test_data_flows_neither_into_an_earlier_call_nor_from_a_forms_get_into_a_write(mixed):
    assert mixed.column("SELECT subject FROM data_flow WHERE kind = 'path' AND sink = 'process'") == [
        "app/report_builder.py::after"
    ]
    assert mixed.column("SELECT what FROM data_flow WHERE source = 'request' AND sink = 'file write'") == ["POST /form"]


def test_reading_files_in_a_loop_is_suspect_only_while_a_request_waits(mixed):
    assert mixed.column("SELECT subject FROM performance") == ["app/pages.py::form"]


def test_an_optional_import_is_not_a_silent_failure(mixed):
    query = "SELECT subject FROM observability WHERE kind = 'silent handler'"
    assert mixed.column(query) == ["app/report_builder.py::careless"]


def test_a_go_type_does_not_depend_on_an_interface_that_it_happens_to_fit(mixed):
    assert mixed.column("SELECT target FROM inheritance WHERE source = 'core.go::File'") == [
        "plugin/plugin.go::Flusher"
    ]
    assert mixed.rows("SELECT subject, target FROM dependency WHERE subject LIKE '%.go'") == [
        ("plugin/plugin.go", "core.go")
    ]


def test_no_known_test_is_doubted_for_what_is_called_unseen(mixed):
    doubted = dict(mixed.rows("SELECT subject, len(defeaters) > 0 FROM test_coverage"))
    names = ("web/index.js::hooks.opened", "core.go::File.Flush", "web/index.js::plain", "web/test_card.tsx::Card")
    assert [doubted[name] for name in names] == [True, True, False, False]


def test_the_systems_own_variables_come_last(mixed):
    assert [row["subject"] for row in mixed.results("map", "configuration")] == ["APP_MODE", "HOME"]


def test_identity_starts_with_source_code_and_knowledge_coverage_with_each_domain(mixed):
    assert [row["subject"] for row in mixed.results("map", "identity")[:2]] == ["core.go", "app/mail.py"]
    assert len({row["domain"] for row in mixed.results("map", "knowledge_coverage")[:6]}) == 6


def test_a_language_without_patterns_is_a_gap(mixed):
    gaps = mixed.json("map", "security")["gaps"]
    assert [gap["subjects"] for gap in gaps if gap["category"] == "patterns"] == [["job.lua"]]


def test_a_todo_on_a_closed_issue_competes_with_its_closing(mixed):
    assert mixed.rows("SELECT statement, status FROM claims ORDER BY 1") == [
        ("The work on #4 is done.", "hypothesis"),
        ("This is still to do: TODO: batch them, #4", "hypothesis"),
    ]
