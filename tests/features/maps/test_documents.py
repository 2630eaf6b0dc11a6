"""The maps that hold a project to what it wrote down: documentation, product and compliance."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.errors import BadInput
from librarian.features.history.pages import read_page
from librarian.settings import parse_project_settings


def test_the_service_has_stale_mentions_and_a_broken_link(service):
    rows = service.results("map", "documentation", "docs/requirements.md")
    details = sorted((row["status"], row["detail"]) for row in rows if row["status"] in ("gone", "broken_link"))
    assert [(status, detail.partition(" in ")[0]) for status, detail in details] == [
        ("broken_link", "docs/refunds.md: There is no such file."),
        ("gone", "shop.pricing.quote: backend/shop/pricing.py has no quote."),
        ("gone", "shop/prices.py: Moved to backend/shop/pricing.py"),
    ]


def test_public_entities_are_documented_mentioned_or_neither(service):
    status = dict(service.rows("SELECT subject, status FROM documentation WHERE kind <> 'page'"))
    names = ("apply_discount", "shipping_cost", "add_tax", "_legacy_rounding")
    found = [status.get(f"backend/shop/pricing.py::{name}") for name in names]
    assert found == ["documented", "mentioned", "undocumented", None]


def test_requirements_lead_to_code_and_tests_or_are_untraced(service):
    rows = {row["label"]: row for row in service.results("map", "product") if row["kind"] == "requirement"}
    assert set(rows) == {"REQ-1", "REQ-2"}
    assert rows["REQ-1"]["code"] == ["backend/shop/pricing.py::shipping_cost"]
    assert "backend/tests/test_pricing.py::test_members_ship_free_in_france" in rows["REQ-1"]["tests"]
    assert (rows["REQ-2"]["status"], rows["REQ-2"]["text"]) == ("untraced", "A customer can ask for a gift receipt.")


def test_the_services_policies_get_verdicts(service):
    assert service.rows(
        "SELECT policy, subject, verdict FROM compliance WHERE policy NOT LIKE '%built in%' ORDER BY ALL"
    ) == [
        ("Everything has an owner", "Makefile", "fail"),
        ("Only the API knows the web framework", "librarian.toml", "pass"),
        ("The API leaves the database alone", "backend/shop/api.py", "fail"),
    ]


def test_sphinx_roles_and_directives_point_at_code_and_files_but_examples_do_not():
    text = (
        ":meth:`run <a.B.run>` :doc:`../c` :ref:`top` `e <https://e>`_\n\n.. autoclass:: Foo\n\nSo::\n\n    ``gone``\n"
    )
    facts = read_page("docs/x/page.rst", text)
    assert [(each.kind, each.text, each.line) for each in facts] == [
        ("code", "a.B.run", 1),
        ("link", "docs/c", 1),
        ("code", "Foo", 3),
    ]


PIECES = [
    "[a](b.md#c)",
    "`d`",
    "REQ-1 x",
    "- ",
    "\n",
    "\n\n",
    "# Features\n",
    "`",
    "](",
    ".. image:: ",
    "Scenario: s",
    "Given g",
]


@given(st.sampled_from(["a.md", "a.rst", "a.feature"]), st.lists(st.sampled_from(PIECES)).map("".join))
def test_facts_lie_inside_their_page(path, text):
    assert all(1 <= each.line <= each.end_line <= text.count("\n") + 1 for each in read_page(path, text))


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("kind = 'licenses'", "A licenses policy needs allow"),
        ("kind = 'require_owner'\nallow = ['MIT']", "A require_owner policy has no allow"),
        ("kind = 'require_owner'\npath = ['a']", "nearest valid one is policy.paths"),
        ("kind = 'magic'", "policy.0.kind is wrong"),
    ],
)
def test_a_policy_that_would_check_nothing_is_refused(policy, message):
    with pytest.raises(BadInput, match=message):
        parse_project_settings(f"[[policy]]\n{policy}".encode())


@pytest.fixture(scope="module")
def regulated(indexed_project):
    return indexed_project(
        {
            "librarian.toml": """
                policy = [
                  {name = "licences", kind = "licenses", allow = ["MIT"]},
                  {name = "tested", kind = "require_tests", paths = ["app"]},
                  {name = "private", kind = "personal_data", fields = ["email"]},
                  {name = "typo", kind = "require_owner", paths = ["ap/"]},
                ]
                """,
            "LICENSE": "Apache License\n  Version 2.0, January 2004\n",
            "package.json": '{"name": "a", "license": "MIT", "dependencies": {"b": "1", "c": "1", "d": "1"}}',
            "package-lock.json": """{"packages": {
                "node_modules/b": {"version": "1", "license": "(GPL-3.0 OR MIT)"},
                "node_modules/c": {"version": "1", "license": "MIT AND GPL-3.0"}}}""",
            "app/pay.py": "# Implements FR-1.\ndef pay(): ...\n\n\n# FR-12\ndef refund(): ...\n",
            "app/mail.py": """
                import logging
                def told(user): logging.info(f"Wrote to {user.email}")
                def quiet(user): logging.info("Wrote an email to %s", user.email_count)
                """,
            "tests/test_pay.py": "from app.pay import pay\n@when('I pay {sum} pounds')\ndef paying(): pay()\n",
            "tests/pay.feature": "Feature: Pay\nScenario: By card\n  When I pay 5 pounds\nExample: Later\n  When I go",
            "README.md": """
                # App
                ## Features
                - Mail, through `mail.told`
                ## FR-1 Paying
                [a](#fr-1-paying) [b](#nowhere) [c](app) `[d](e)` [f](https://example.com/g) [h](../../issues)
                """,
            "CHANGELOG.md": "## 1.0\n### Added\n- Refunds, in `pay.refund`\n### Fixed\n- Support for `pay.gone_away`\n",
            ".github/workflows/ci.yml": "jobs: [",
        }
    )


def test_each_kind_of_policy_finds_its_breach_and_no_near_miss(regulated):
    assert regulated.rows("SELECT policy, verdict, subject, detail FROM compliance ORDER BY ALL") == [
        ("licence files (built in)", "fail", "package.json", "It declares MIT, and LICENSE reads as Apache-2.0."),
        ("licences", "fail", "package.json", "c is under MIT AND GPL-3.0."),
        ("licences", "unknown", "package.json", "The licence of d is not recorded here (1 in all)."),
        ("private", "fail", "app/mail.py::told", 'email reaches logging.info(f"Wrote to {user.email}")'),
        ("tested", "fail", "app/mail.py", "No test is known to use or reach it."),
        ("typo", "unknown", "librarian.toml", "No file matches ap/."),
    ]


def test_ids_steps_features_and_release_notes_tie_to_code(regulated):
    assert [(row["kind"], row["text"], row["code"], row["tests"]) for row in regulated.results("map", "product")] == [
        ("requirement", "Paying", ["app/pay.py::pay"], ["tests/test_pay.py::paying"]),
        ("scenario", "By card", [], ["tests/test_pay.py::paying"]),
        ("scenario", "Later", [], []),
        ("feature", "Mail, through mail.told", ["app/mail.py::told"], []),
        ("release_note", "Refunds, in pay.refund", ["app/pay.py::refund"], []),
    ]


def test_only_a_link_to_a_missing_heading_is_broken(regulated):
    assert regulated.column("SELECT target FROM page_problems") == ["README.md#nowhere"]


def test_a_broken_workflow_is_a_gap(regulated):
    gap = regulated.json("map", "build_ci")["gaps"][0]
    assert (gap["subjects"], "not valid YAML" in gap["missing"]) == ([".github/workflows/ci.yml"], True)
