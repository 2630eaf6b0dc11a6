"""The documentation tier, its file, and the review that writes it."""

import json
import os
import time

import pytest

from librarian.errors import BadInput
from librarian.features.doc_feedback.required import is_bare_template, required
from librarian.features.doc_feedback.tiers import header, tier_of
from librarian.store.doc_feedback_file import FILE, Feedback, read_feedback, write_feedback
from librarian_assets.definitions import definitions
from librarian_assets.instance.home import open_instance

EXAMPLE = {
    "version": 1,
    "generated_at": "2025-12-20T10:00:00Z",
    "overall_quality": 4,
    "confidence": 85,
    "critical_risks": ["missing error handling", "no test coverage"],
    "docs": {
        "PRD": {
            "one_liner": "add goals section",
            "paragraph": "The PRD needs a clear goals section with measurable outcomes.",
        },
        "SPEC": {"one_liner": "ready", "paragraph": ""},
        "DECISION_LOG": {"one_liner": "add decisions", "paragraph": "Document key architectural decisions."},
    },
}
FILES = {
    "README.md": "# Shop\n\nSet SHOP_PORT to choose the port. See [the plan](docs/prd.md).\n",
    "docs/prd.md": "# Goals\n\nSell things.\n",
    "app.py": "import os\n\nPORT = os.environ['PORT']\n",
    ".gitignore": "control/\n",
}


@pytest.mark.parametrize(
    ("passed", "feedback", "expected"),
    [
        (False, None, "DOCS"),
        (False, Feedback(5, 100), "DOCS"),
        (True, None, "DOCS L:0/5 (PASS)"),
        (True, Feedback(5, 49, ("a risk",)), "DOCS L:5/5 (PASS)"),
        (True, Feedback(5, 50, ("a risk",)), "DOCS L:5/5! (REVIEW)"),
        (True, Feedback(4, 80, ("a risk",)), "DOCS L:4/5! (REVIEW)"),
        (True, Feedback(4, 80), "DOCS L:4/5 (PASS+)"),
        (True, Feedback(4, 79), "DOCS L:4/5 (PASS)"),
        (True, Feedback(3, 100), "DOCS L:3/5 (PASS)"),
        (True, Feedback(0, 50), "DOCS L:0/5 (PASS)"),
    ],
)
def test_each_tier_rule_and_boundary(passed, feedback, expected):
    tier = tier_of(passed, feedback)
    assert (header(tier, feedback, False), tier == "BLOCKED") == (expected, not passed)


def stored(root, content):
    (root / FILE).parent.mkdir(parents=True, exist_ok=True)
    (root / FILE).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return read_feedback(root)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_specifications_example_loads_and_is_written_back_in_its_schema(tmp_path, encoding):
    feedback = stored(tmp_path, json.dumps(EXAMPLE, indent=2).replace("\n", "\r\n").encode(encoding)).feedback
    write_feedback(tmp_path, feedback)
    assert json.loads((tmp_path / FILE).read_text()) | {"generated_at": EXAMPLE["generated_at"]} == EXAMPLE


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(EXAMPLE).encode()[:90], "cannot be read"),
        (b"[" * 100_000, "cannot be read"),
        (EXAMPLE | {"version": 2}, "of version 2"),
        (EXAMPLE | {"overall_quality": 6}, "overall_quality should be"),
        (EXAMPLE | {"confidence": 0.85}, "confidence should be"),
        (EXAMPLE | {"docs": ["PRD"]}, "docs should"),
    ],
    ids=range(6),
)
def test_a_corrupt_or_newer_file_is_no_data_and_says_why(tmp_path, content, cause):
    found = stored(tmp_path, content)
    assert (found.feedback, cause in found.problem) == (None, True)


def test_the_file_is_neither_read_nor_written_through_a_link(tmp_path):
    stored(tmp_path / "outside", EXAMPLE)
    (tmp_path / "project").mkdir()
    (tmp_path / "project/control").symlink_to(tmp_path / "outside/control")
    assert read_feedback(tmp_path / "project").feedback is None
    with pytest.raises(BadInput, match="symbolic link"):
        write_feedback(tmp_path / "project", Feedback())


def test_required_documents_are_found_in_any_usual_folder_or_letter_case():
    paths = ["docs/README.md", "Readme.rst", "Docs/Decision-Log.md", "spec.py", "src/PRD.md", "guide/Ops.md"]
    assert required(None, paths) == {"README": "Readme.rst", "DECISION_LOG": "Docs/Decision-Log.md"}
    assert required(None, ["README.org"]) == {"README": "README.org"}
    assert required(None, []) == {"README": None}
    assert required(["prd", "./guide/ops.md"], paths) == {"PRD": None, "OPS": "guide/Ops.md"}


@pytest.mark.parametrize(
    ("text", "is_bare"),
    [
        ("", True),
        ("# Plan\n\n## Goals\n<!-- Say what it is for -->\n", True),
        ("# Plan\n\nOwner: TBD\n\n- [Describe the goal]\n- {{ risks }}\n- ...\n\nVersion 1\n", True),
        ("# Shop\n\nSells things.\n", False),
        ("# Todo\n\nTodo lists for teams.\n", False),
        ("# Pics\n\nPlaceholder images, in any size.\n", False),
        ("# Plan\n\nTodo: write this\n\nTODO write that\n", True),
        ("# Plan\n\n- [Design](design.md)\n- [ ] Ship it\n- TODO: prices\n", False),
    ],
)
def test_a_bare_template_has_more_placeholders_than_lines_of_its_own(text, is_bare):
    assert is_bare_template(text, "markdown") == is_bare


def readiness(project):
    [row] = project.results("sql", "SELECT verdict, items FROM release_readiness WHERE subject = 'documents are ready'")
    return row["verdict"], row["items"]


def test_another_tools_file_is_shown_ages_and_is_kept_without_a_model(project, commit_and_index):
    assert commit_and_index(project, FILES).run("docs").out.startswith("DOCS L:0/5 (PASS)\n  README  not assessed\n")
    assert readiness(project) == ("unknown", [])

    stored(project.root, EXAMPLE)
    assert (
        "DOCS L:4/5! (REVIEW)\n  README        not assessed\n  PRD           add goals section\n"
        in project.run("docs").out
    )
    assert readiness(project) == ("fail", EXAMPLE["critical_risks"])
    os.utime(project.root / FILE, (time.time() - 601,) * 2)
    shown = project.run("docs", "--details").out
    assert all(
        part in shown for part in ("L:4/5!* (REVIEW)", "add goals section*\n    The PRD needs", "not calibrated")
    )

    assert project.json("docs", "review")["written"] is False
    assert json.loads((project.root / FILE).read_text()) == EXAMPLE

    project.write({"docs/prd.md": None, FILE: None})
    outcome = project.run("docs", "review")
    assert (outcome.status, outcome.out.startswith("DOCS\n  README  fix 1 broken link\n")) == (1, True)
    written = json.loads((project.root / FILE).read_text())
    assert (written["overall_quality"], written["docs"]["README"]["one_liner"]) == (0, "fix 1 broken link")

    project.write({"docs/prd.md": FILES["docs/prd.md"]})
    stored(project.root, written | {"overall_quality": 3})
    assert "  README  changed since the review\n" in project.run("docs").out

    unrated = EXAMPLE | {"overall_quality": 0, "confidence": 0, "critical_risks": []}
    stored(project.root, unrated)
    assert "  PRD           add goals section\n" in project.run("docs", "review").out
    assert json.loads((project.root / FILE).read_text()) == unrated


@pytest.mark.system
def test_a_badly_quoted_risk_still_holds_the_tier_and_the_asset_writes_only_when_asked(project, commit_and_index, llm):
    llm.serve(commit_and_index(project, FILES))
    invented = {"text": "It deletes data.", "citations": [{"evidence": 1, "quote": "rm -rf everything"}]}
    llm.script.append(
        lambda request: {
            "documents": [
                {
                    "name": "README",
                    "findings": [request.statement("It is PORT.", "PORT is read") | {"hint": "rename it"}],
                },
                {"name": "PRD", "findings": []},
            ],
            "critical_risks": [invented],
            "overall_quality": 4,
            "confidence": 80,
        }
    )
    with open_instance(project.repository.home) as instance:
        instance.add_dynamic_partitions("repository", ["project"])
        job = definitions(project.repository.home).resolve_job_def("review_docs")
        with project.environment():
            job.execute_in_process(instance=instance, partition_key="project")
            assert (len(llm.requests), (project.root / FILE).exists()) == (1, False)
            (project.home / "config.toml").write_text("docs.write_feedback = true")
            job.execute_in_process(instance=instance, partition_key="project")
    assert json.loads((project.root / FILE).read_text())["docs"] == {
        "README": {"one_liner": "rename it", "paragraph": "It is PORT. [app.py:3]"},
        "PRD": {"one_liner": "ready", "paragraph": ""},
    }
    reply = project.json("docs", "review")
    assert (reply["header"], reply["rejected"], len(llm.requests)) == ("DOCS L:4/5! (REVIEW)", 1, 1)
    risk = "Unverified, as its quote is not in the evidence that it names: It deletes data."
    assert readiness(project) == ("fail", [risk])
