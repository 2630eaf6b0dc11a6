import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.features.history import ancestry, messages
from librarian.features.history.branches import has_landed, split_default
from librarian.features.history.comments import STYLE_OF, find_comments
from librarian.features.history.people import Signature, merge_people
from librarian.features.history.records import find_records, kind_of
from librarian.features.history.renames import Change, follow
from librarian.sources.codeowners import CodeOwners
from librarian.sources.refs import Ref


def people_of(*signatures, mailmap=""):
    signed = [(Signature(*each.removesuffix(">").split(" <")), 1, at) for at, each in enumerate(signatures)]
    return merge_people(signed, mailmap)


@pytest.mark.parametrize(
    ("one", "other", "count"),
    [
        ("Author One <one@example.com>", "a1 <ONE@example.com>", 1),
        ("Author Öne <one@example.com>", "author one <one@work.example>", 1),
        ("A <12+login@users.noreply.github.com>", "B <login@users.noreply.github.com>", 1),
        ("Author One <7+aone@users.noreply.github.com>", "aone <author@example.com>", 1),
        ("Author One <aone@users.noreply.github.com>", "Author <aone@example.com>", 1),
        ("Aone <aone@users.noreply.github.com>", "Aone <me@example.com>", 1),
        ("Alex One <alex@users.noreply.github.com>", "Alex <two@example.com>", 2),
        ("Alex One <alex@users.noreply.github.com>", "Alex Two <alex@example.com>", 2),
        ("Alex <one@users.noreply.github.com>", "Alex <two@users.noreply.github.com>", 2),
        ("Author <one@example.com>", "Author <two@example.com>", 2),
        ("Author One <dev@one.example>", "Author Two <dev@two.example>", 2),
        ("Author One <root@localhost>", "Author Two <root@localhost>", 2),
        ("Author One <>", "Author Two <>", 2),
        ("Your Name <one@example.com>", "Your Name <two@example.com>", 2),
        ("Author One <one@example.com>", "github-actions <one@example.com>", 2),
    ],
)
def test_signatures_are_one_person_only_on_good_grounds(one, other, count):
    assert len({person.id for person in people_of(one, other)}) == count


def test_mailmap_can_join_people_and_part_those_who_shared_an_address():
    mailmap = (
        "# Author Two <two@example.com> <old@example.com>\n"
        "Author One <one@example.com> <OLD@example.com>\n"
        "Author Two <two@example.com> second <team@example.com>\n"
        "Author Three <three@example.com>\n"
    )
    signatures = ("x <old@example.com>", "second <team@example.com>", "y <team@example.com>", "z <three@example.com>")
    assert {(person.name, person.email) for person in people_of(*signatures, mailmap=mailmap)} == {
        ("Author One", "one@example.com"),
        ("Author Two", "two@example.com"),
        ("y", "team@example.com"),
        ("Author Three", "three@example.com"),
    }


def test_a_name_that_only_ends_like_a_bots_is_a_person():
    found = people_of("Author Abbot <a@example.com>", "Release Bot <b@example.com>", "x[bot] <c@example.com>")
    assert [person.name for person in found if not person.is_bot] == ["Author Abbot"]


def followed(*commits):
    """Each commit is changes such as `R old new`. Gives the positions of the commits of each last path."""
    changes = [
        Change(position, words[0], words[-1], words[1] if len(words) > 2 else None)
        for position, commit in enumerate(commits)
        for words in map(str.split, commit.split(","))
    ]
    found = {}
    for path, name in follow(changes, ["a", "b", "c"]):
        for at, status, changed, _ in changes:
            if changed == name.path and name.start <= at < name.end and status != "D":
                found.setdefault(path, set()).add(at)
    return {path: sorted(positions) for path, positions in found.items()}


def test_an_edit_on_a_branch_from_before_a_rename_belongs_to_the_renamed_file():
    assert followed("A x", "R x b", "M x", "M b") == {"b": [0, 1, 2, 3]}


def test_a_new_file_with_a_vacated_name_starts_afresh_unless_it_is_split_off():
    assert followed("A a", "R a b", "A a") == {"a": [2], "b": [0, 1]}
    assert followed("A a", "R a b", "A a, M b", "M a") == {"a": [0, 1, 2, 3], "b": [0, 1, 2]}


def test_a_file_that_is_deleted_and_restored_keeps_its_past():
    assert followed("A a", "D a", "A a") == {"a": [0, 2]}


@given(st.permutations(range(12)), st.lists(st.sets(st.integers(0, 11), max_size=3), min_size=12, max_size=12))
def test_the_oldest_commit_whose_parents_are_listed_comes_next_whatever_the_clocks_say(times, earlier):
    parents = dict(sorted((times[at], [times[each] for each in own if each < at]) for at, own in enumerate(earlier)))
    expected = []
    while ready := [commit for commit, own in parents.items() if commit not in expected and set(own) <= set(expected)]:
        expected.append(min(ready))
    assert ancestry.oldest_first(parents) == expected


def test_a_commit_belongs_to_the_first_pull_request_that_brought_it_in():
    parents = {"base": [], "work": ["base"], "direct": ["base"], "merge": ["direct", "work"], "sync": ["base", "merge"]}
    landed = ancestry.landings(parents, ["merge", "sync"])
    assert (landed["work"], landed["merge"]) == ("merge", "merge")
    assert "base" not in landed


@pytest.mark.parametrize(
    ("subject", "is_fix", "is_mechanical"),
    [
        ("fix(parser): keep the last token", True, False),
        ("Fix the date format", True, False),
        ("Fix a typo", False, False),
        ("docs: fix the example", False, False),
        ("Add a prefix option and fixtures", False, False),
        ("Make errors prettier", False, False),
        ("Run prettier", False, True),
        ("style: sort imports", False, True),
    ],
)
def test_subjects_tell_fixes_and_reformattings(subject, is_fix, is_mechanical):
    parsed = messages.parse(subject, "")
    assert (parsed.is_fix, parsed.is_mechanical) == (is_fix, is_mechanical)


def test_a_squash_that_quotes_a_revert_is_not_one():
    body = f'* Add it\n\n* Revert "Try it"\n\nThis reverts commit {"a" * 40}.'
    assert messages.reverted("Add it (#3)", body) is None
    assert messages.reverted('Revert "Try it"', body) == "a" * 40


def test_a_revert_that_only_cites_issues_gives_no_reason():
    body = f"This reverts commit {'a' * 40}.\n\nclose #1\nreopen #2"
    assert messages.reason("Revert it", body) is None
    assert messages.reason("Revert it", f"{body}\n\nIt broke #3.") == "It broke #3."


def test_issue_numbers_leave_out_the_pull_request_and_other_repositories():
    assert messages.issues("Fix it (#8)", "Closes #7. See #6, other/repo#5 and &#39;") == [(6, False), (7, True)]


def owners_of(text, path, place=".github/CODEOWNERS"):
    return [owner for rule in CodeOwners(place, text).rules_for(path) for owner in rule.owners]


@pytest.mark.parametrize(
    ("pattern", "path", "on_github", "on_gitlab"),
    [
        ("*", "a/b.py", True, True),
        ("*.js", "a/b.js", True, True),
        ("docs/*", "docs/a.md", True, True),
        ("docs/*", "docs/deep/a.md", False, False),
        ("docs/a.md", "web/docs/a.md", False, True),
        ("/docs/", "docs/deep/a.md", True, True),
        ("/docs/", "web/docs/a.md", False, False),
        ("apps/", "web/apps/a.js", True, True),
        ("apps/", "apps", False, False),
        ("/apps/web", "apps/web/a.js", True, False),
        ("**/logs", "a/b/logs/x.txt", True, False),
        ("/a/**/z.py", "a/z.py", True, True),
        ("/a/**", "a/b/c.py", True, False),
        ("/Docs/", "docs/a.md", False, False),
        (r"my\ notes.md", "my notes.md", True, True),
        (r"/app/\[id\]/", "app/[id]/page.ts", True, True),
        ("*a" * 400 + "b", "a" * 250, False, False),
        ("**/" * 300 + "b", "a/" * 50 + "c", False, False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_patterns_match_as_on_each_forge(pattern, path, on_github, on_gitlab):
    assert bool(owners_of(f"{pattern} @one", path)) == on_github
    assert bool(owners_of(f"{pattern} @one", path, ".gitlab/CODEOWNERS")) == on_gitlab


def test_the_last_match_wins_even_with_no_owner():
    text = "* @all\n/apps/ @org/apps one@example.com # not @this\n/apps/free/\n"
    assert owners_of(text, "a.py") == ["@all"]
    assert owners_of(text, "apps/a.py") == ["@org/apps", "one@example.com"]
    assert owners_of(text, "apps/free/a.py") == []


def test_github_skips_a_line_that_it_cannot_read():
    text = "* @all\n!a.py @not\n[ab].py @range\na.py nobody\n\\#a.py @hash\n"
    assert owners_of(text, "a.py") == ["@all"]
    assert [line for line, _ in CodeOwners(".github/CODEOWNERS", text).problems] == [2, 3, 4, 5]


def test_gitlab_takes_owners_from_what_looks_like_a_comment():
    assert owners_of("a.py @one, @@maintainer #@two too", "a.py", ".gitlab/CODEOWNERS") == [
        "@one",
        "@@maintainer",
        "@two",
    ]


def test_each_gitlab_section_adds_its_last_match():
    text = "* @all\n[Docs][2] @writers\n!old.md\n*.md\n^[Web]\n/web/ @web\n[DOCS]\n/web/api.md @api\n"
    assert owners_of(text, "web/a.md", "CODEOWNERS") == ["@all", "@writers", "@web"]
    assert owners_of(text, "web/api.md", "docs/CODEOWNERS") == ["@all", "@web", "@api"]
    assert owners_of(text, "old.md", "CODEOWNERS") == ["@all"]


@given(st.text(" \n*/\\[]!^#@a?-"), st.sampled_from([".github/CODEOWNERS", ".gitlab/CODEOWNERS"]))
def test_any_codeowners_gives_only_owners_that_it_names(text, place):
    assert all(owner in text for owner in owners_of(text, "a/a", place))


@pytest.mark.parametrize(
    ("language", "text", "found"),
    [
        ("python", 'a = "# TODO: no"\n"""\n# TODO: no\n"""\nb = 1  # FIXME(one): yes', [(5, "FIXME(one): yes")]),
        ("python", "# TODO: first\n# part\n# TODO: second\n#\n# Other", [(1, "TODO: first part"), (3, "TODO: second")]),
        ("typescript", "`\n// TODO: no\n`\n/*\n * TODO: yes\n */", [(5, "TODO: yes")]),
        ("go", 'get("http://a/TODO:") // Adds a todo to the TODO list', []),
        ("rust", "fn f<'a>() {} // Boxed because the type is recursive", [(1, "Boxed because the type is recursive")]),
        ("go", "// Returns true if so, and otherwise false.", []),
        (
            "go",
            "// TODO: serve\n// /health too\n//go:build unix\n// -- TODO: it",
            [(1, "TODO: serve /health too"), (4, "TODO: it")],
        ),
        ("bash", "echo $# TODO: no\n# XXX yes", [(2, "XXX yes")]),
    ],
)
def test_comments_are_found_outside_strings(language, text, found):
    assert [(comment.line, comment.text) for comment in find_comments(language, text)] == found


@given(st.sampled_from(sorted(STYLE_OF)), st.lists(st.sampled_from([*"\"'`\\\n#/*-; ", "TODO:", '"""'])).map("".join))
def test_a_todo_is_on_the_line_that_holds_its_marker(language, text):
    assert all("TODO" in text.split("\n")[comment.line - 1] for comment in find_comments(language, text))


def test_a_changelog_in_plain_text_has_an_entry_for_each_bullet():
    text = "Version 1.2\n-----------\n\n- Added :meth:`App.run`,\n  at last.\n- Dropped ``old_name``.\n"
    assert [(each.line, each.end_line, each.title, each.mentions) for each in find_records("CHANGES", text)] == [
        (4, 5, "1.2", ["App.run"]),
        (6, 6, "1.2", ["old_name"]),
    ]


@pytest.mark.parametrize(
    ("standing", "status", "successor"),
    [
        ("---\nstatus: accepted\n---\n# T\n", "accepted", None),
        ("# T\n\n* **Status:** Proposed\n", "proposed", None),
        ("# T\n\nStatus: superseded by ADR-0007.\n", "superseded", "ADR-0007"),
        ("# T\n\n## Status\n\nAccepted\n\nSupersedes [1](0001.md)\n", "accepted", None),
        ("# T\n", None, None),
    ],
)
def test_a_decision_has_its_status_in_any_usual_form(standing, status, successor):
    (record,) = find_records("doc/adr/0002-t.md", f"{standing}\n## Decision Outcome\n\nUse it.\n")
    assert (record.title, record.status, record.successor, record.text) == ("T", status, successor, "Use it.")


def test_templates_and_code_are_not_records():
    assert not kind_of(".github/pull_request_template.md")
    assert not kind_of("src/history.py")
    assert not find_records("docs/adr/template.md", "# Title\n\n## Decision\n\nText\n")


def test_instructions_govern_their_folder_or_their_patterns():
    assert find_records(".github/copilot-instructions.md", "Be brief")[0].mentions == ["."]
    rule = "---\nglobs: src/*.{ts,tsx}, lib/**\n---\nBe brief"
    assert find_records(".cursor/rules/web.mdc", rule)[0].mentions == ["src/*.{ts,tsx}", "lib/**"]


@given(
    st.sampled_from(["CHANGES", "CHANGELOG.md", "docs/adr/1.md", "adr/1.rst", "TODO", "DESIGN.md", "AGENTS.md"]),
    st.lists(st.sampled_from([*"\n #-*`", "---\n", "- ", "[ ] ", "Status", ":", "a", " because "])).map("".join),
)
def test_a_record_lies_within_its_file(path, text):
    assert all(1 <= each.line <= each.end_line <= text.count("\n") + 1 for each in find_records(path, text))


def test_the_remote_says_which_branch_is_the_default():
    refs = [
        Ref("refs/heads/main", "1", "", "/here"),
        Ref("refs/remotes/origin/HEAD", "2", "refs/remotes/origin/next", ""),
        Ref("refs/remotes/origin/main", "1", "", ""),
        Ref("refs/remotes/origin/next", "2", "", ""),
    ]
    assert [[each.name for each in group] for group in split_default(refs, "/here")] == [["origin/next"], ["main"]]


def test_a_branch_has_landed_only_if_nothing_came_after_its_copy():
    assert has_landed([("Add it", 1), ("Tidy", 2)], {"Add it": 3})
    assert not has_landed([("Add it", 1), ("More", 4)], {"Add it": 3})
    assert not has_landed([("Tidy", 5)], {"Tidy": 3})
