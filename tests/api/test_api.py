"""The Python API."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import get_args, get_type_hints

import pytest
from pydantic import TypeAdapter

from librarian import api
from tests.harness import ONE_FUNCTION


@pytest.fixture(scope="module")
def shop(service):
    with service.environment(), api.open(service.root) as opened:
        yield opened


@pytest.mark.parametrize(
    ("method", "arguments", "options", "command"),
    [
        ("search", ["order total"], {}, ["search", "order total"]),
        ("search", ["total"], {"by": "file", "role": "source"}, ["search", "total", "--by=file", "--role=source"]),
        ("show", ["order_total"], {}, ["show", "order_total"]),
        ("callers", ["order_total"], {"depth": 2}, ["callers", "order_total", "--depth=2"]),
        ("callees", ["place_order"], {}, ["callees", "place_order"]),
        ("references", ["order_total"], {}, ["references", "order_total"]),
        ("history", ["order_total"], {}, ["history", "order_total"]),
        ("owners", ["order_total"], {}, ["owners", "order_total"]),
        ("impact", ["order_total"], {"by": "entity"}, ["impact", "order_total", "--by=entity"]),
        ("tests", [["order_total"]], {}, ["impact", "order_total", "--tests"]),
        ("overview", [], {"level": 2}, ["overview", "--level=2"]),
        ("context", ["order total"], {"budget": 900}, ["context", "order total", "--budget=900"]),
        ("method", ["refactor", "order_total"], {}, ["method", "refactor", "order_total"]),
        ("maps", [], {}, ["map"]),
        ("map", ["risk"], {"limit": 2}, ["map", "risk", "--limit=2"]),
        ("sql", ["FROM head"], {}, ["sql", "FROM head"]),
    ],
)
def test_a_method_gives_its_commands_reply_and_rows_of_its_type(
    shop, service, monkeypatch, method, arguments, options, command
):
    monkeypatch.chdir(service.root)
    reply = getattr(shop, method)(*arguments, **options)
    assert reply.to_json() == service.json(*command)
    assert reply.results
    (row_type,) = get_args(get_type_hints(getattr(api.Repository, method))["return"])
    TypeAdapter(list[row_type]).validate_python(reply.results, strict=True)


def test_frames_keep_their_types_their_order_and_their_gaps(shop, service):
    risk = shop.frame("risk")
    assert list(risk.subject) == [row["subject"] for row in service.results("map", "risk")]
    assert (risk.score.dtype, risk.attrs["commit"]) == ("float64", service.git("rev-parse", "HEAD"))
    commits = shop.sql_frame("SELECT * FROM commits WHERE subject = $said", said="Start the shop")
    assert list(commits.authored_at.dt.year) == [2023]
    assert len(shop.sql_frame("FROM calls")) == len(shop.frame("calls")) > 0
    assert list(shop.search("order_total", limit=1).to_frame().name) == ["order_total"]


@pytest.mark.parametrize("query", ["DROP TABLE files", "SELECT 1; SELECT 2", "FROM read_text('{file}')", "SELEC"])
def test_a_frames_query_cannot_write_or_read_files(shop, query):
    with pytest.raises(api.BadInput):
        shop.sql_frame(query.format(file=__file__))


def test_wrong_arguments_and_unknown_repositories_raise_what_the_command_would_say(shop, service, tmp_path):
    with pytest.raises(api.BadInput, match="search: argument by is wrong"):
        shop.search("total", by="folder")
    with pytest.raises(api.BadInput, match="Did you mean order_total"):
        shop.show("order_totl")
    with pytest.raises(api.NotIndexed):
        api.open(tmp_path, home=service.home)
    assert api.repositories(home=service.home) == ["shop"]


def test_threads_may_share_a_repository(shop):
    names = ["order_total", "place_order"] * 4
    with ThreadPoolExecutor(4) as threads:
        assert [reply.results[0]["name"] for reply in threads.map(shop.show, names)] == names


def test_an_open_repository_follows_a_refresh_and_the_manuals_example_runs(project, commit_and_index, monkeypatch):
    commit_and_index(project, ONE_FUNCTION)
    monkeypatch.chdir(project.root)
    page = (Path(__file__).parents[2] / "docs/reference/python.md").read_text()
    example = re.search(r"```python\n(.*?)```", page, re.S)[1]
    printed = []
    with project.environment(), api.open() as kept:
        project.write({"b.py": "def order_total(): pass\n"})
        assert [each["subject"] for each in kept.show("one").defeaters if each["kind"] == "file_changed"] == ["b.py"]
        exec(example, {"print": lambda *values: printed.append(values)})
        project.refresh()
        assert kept.show("order_total").defeaters == []
    assert (printed[0], printed[-1]) == (("b.py", 1), ("proceed",))
