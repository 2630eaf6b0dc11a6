"""Where a reply shows a mask it says so, and an edit under a mask is still a change."""

import re

import pytest

from librarian import api
from librarian.repositories.masked_lines import UNPLACED
from tests.harness import Project
from tests.mcp.test_mcp import anyio_backend, call, in_process  # noqa: F401 (a fixture)

SECRET, OTHER = "Zq8mKp9Xw2Lr7", "Yw4mKp9Xw2Lr7"
LOGIN = f'''API_TOKEN = "{SECRET}"


def login():
    """Signs in to the warehouse."""
    password = "{SECRET}"
    secret = "{SECRET}"
    return password, secret


def logout():
    return None
'''
FILES = {
    "login.py": LOGIN,
    "censor.py": 'def censor():\n    return "REDACTED"\n',
    "test_login.py": "from login import login\n\ndef test_login():\n    assert login()\n",
    **{f"site_{n}.py": f'def dial_modem_{n}():\n    password = "{SECRET}"\n    return password\n' for n in range(7)},
}


@pytest.fixture(scope="module")
def masked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("masked")
    project = Project.create(folder / "project", folder / "home")
    project.commit(FILES, f"Sign in with password={SECRET}")
    project.refresh()
    with project.kept_open():
        yield project


def notices(defeaters):
    return {each["subject"]: each["description"].partition(":")[0] for each in defeaters if each["kind"] == "masked"}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (("show", "login.py::login"), {"login.py": "Lines 6-7"}),
        (("show", "login.py"), {"login.py": "Lines 1, 6-7"}),
        (("show", "logout"), {}),
        (("show", "censor.py::censor"), {}),
        (("sql", "SELECT path, text FROM contents WHERE path = 'site_0.py'"), {"site_0.py": "Line 2"}),
    ],
)
def test_a_reply_names_the_masked_lines_that_it_shows(masked, command, expected):
    found = notices(masked.json(*command)["defeaters"])
    found.pop("results", None)  # The commit's message.
    assert found == expected


def test_context_names_its_masked_lines(masked):
    reply = masked.json("context", "sign in to the warehouse with login")
    assert "6-7" in notices(reply["defeaters"])["login.py"]


@pytest.mark.parametrize(
    "command", [("sql", "SELECT text FROM contents"), ("export", "contents"), ("history", "logout")]
)
def test_a_mask_that_has_no_line_is_said_too(masked, command):
    outcome = masked.run(*command)
    assert "REDACTED" in outcome.out
    assert "doubt: results: REDACTED stands in for a secret" in outcome.err


def test_a_table_without_masks_has_no_notice(masked):
    assert "REDACTED" not in masked.run("export", "files").err


def test_the_terminal_and_the_api_say_it(masked):
    assert "doubt: login.py: Lines 6-7: REDACTED stands in for a secret" in masked.run("show", "login.py::login").err
    with masked.environment(), api.open(masked.root) as repository:
        assert notices(repository.show("login.py::login").defeaters)["login.py"] == "Lines 6-7"
        assert list(notices(repository.frame("contents").attrs["defeaters"])) == ["results"]
        assert notices(repository.frame("files").attrs["defeaters"]) == {}


@pytest.mark.anyio
async def test_an_agent_is_told_of_every_masked_file_however_small_its_budget(masked):
    async with in_process(masked, str(masked.root)) as client:
        read = await call(client, "read", target="login.py::login", budget=500)
        assert "Doubt: login.py: Lines 6-7: REDACTED stands in" in read["text"]
        rows = await call(client, "query", sql="SELECT path, text FROM contents WHERE path LIKE 'site%'")
        assert notices(rows["defeaters"]) == {f"site_{n}.py": "Line 2" for n in range(7)}


@pytest.mark.parametrize(("line", "changed"), [(6, ["login.py::login"]), (1, ["login.py::API_TOKEN"])])
def test_an_edit_inside_a_masked_value_is_a_change(project, commit_and_index, line, changed):
    lines = LOGIN.split("\n")
    lines[line - 1] = lines[line - 1].replace(SECRET, OTHER)
    commit_and_index(project, FILES).write({"login.py": "\n".join(lines)})
    reply = project.json("impact", "--diff")
    assert [row["id"] for row in reply["changes"]] == changed
    shown = str(reply) + str(project.json("check"))
    assert not any(word in shown for word in (SECRET, OTHER))
    assert shown.count("REDACTED") == len(re.findall(r"REDACTED\b", shown))  # No digest follows a mask.


def test_an_edited_secret_selects_the_tests_of_its_function(project, commit_and_index):
    commit_and_index(project, FILES).write({"login.py": LOGIN.replace(f'password = "{SECRET}', f'password = "{OTHER}')})
    assert [row["id"] for row in project.results("impact", "--diff", "--tests")] == ["test_login.py::test_login"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (("references", "dial"), {"modem.py": "Line 5"}),
        (("impact", "--diff"), {"modem.py": "Line 1"}),
        (("sql", "--all", "SELECT text FROM contents"), {"results": UNPLACED.description}),
    ],
)
def test_a_mask_is_said_wherever_in_a_reply_it_stands(project, commit_and_index, command, expected):
    modem = f'def dial(password="{SECRET}"):\n    return password\n\n\ndial(password="{OTHER}")\n'
    commit_and_index(project, {"modem.py": modem}).write({"modem.py": modem.replace('"):', '", tries=1):')})
    assert notices(project.json(*command)["defeaters"]) == expected


@pytest.mark.anyio
async def test_an_agent_is_told_of_a_mask_in_a_changed_signature(project, commit_and_index):
    modem = f'def dial(password="{SECRET}"):\n    return password\n'
    commit_and_index(project, {"modem.py": modem}).write({"modem.py": modem.replace('"):', '", tries=1):')})
    async with in_process(project, str(project.root)) as client:
        assert notices((await call(client, "impact"))["defeaters"]) == {"modem.py": "Line 1"}
