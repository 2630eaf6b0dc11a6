"""Each shortcut gives what the long way does."""

import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian import settings
from librarian.cli.shortcut import shortcut
from librarian.sources.secrets import mask
from librarian.store.terms import ascii_words, terms
from tests.sources.test_secrets import GITHUB, PEM, PIECES


@given(st.lists(st.sampled_from([*PIECES, GITHUB, PEM, "PWD", "Bearer ", "a1" * 10, "Fix it"])).map("".join))
def test_a_message_is_masked_as_a_text_file_is(text):
    assert mask(text) == mask(text, "notes.txt")


@given(st.text(st.characters(max_codepoint=127) | st.sampled_from("é字")))
def test_ascii_is_split_as_other_text_is(text):
    assert ascii_words(text) == re.findall(r"\w+", text, re.ASCII)
    assert terms(text) == terms(text + " …")


@pytest.mark.parametrize(
    "line",
    [
        "callers order_total",
        "callees order_total --json --no-refresh",
        "references --limit 2 order_total --repo shop",
        "history order_total --path backend",
        "search order total --limit 3",
        "show order_total --limit 002",
        "callers no_such_name",
    ],
)
def test_a_common_command_prints_what_it_does_through_typer(service, monkeypatch, line):
    assert shortcut(line.split())
    quick = service.run(*line.split())
    monkeypatch.setattr("librarian.cli.main.shortcut", lambda _: None)
    assert quick == service.run(*line.split())


@pytest.mark.parametrize(
    "rest", ["", "a b", "-", "a --help", "a --depth 2", "a --limit", "a --limit 0", "a --limit ²", "a --limit 10000001"]
)
def test_any_other_command_line_is_left_to_typer(rest):
    assert shortcut(["callers", *rest.split()]) is None


@pytest.mark.system
def test_a_common_command_loads_neither_typer_nor_pydantic(service):
    service = service.at(service.root)
    service.env["PYTHONPROFILEIMPORTTIME"] = "1"
    out, err = service.start("callers", "order_total").communicate()
    assert "Callers of" in out
    assert {"duckdb", "typer", "pydantic"} & set(re.findall(r"\| +(\w+)$", err, re.M)) == {"duckdb"}


@given(
    st.sampled_from(["vectors.enabled", "vectors.url", "llm.base_url", "llm.small_model", "llm.concurrency"]),
    st.sampled_from([True, False, "true", "false", "yes", "", "7", "http://localhost", 0, 1, 64, 65, 2.0, [], {}]),
)
def test_plain_settings_are_read_as_pydantic_reads_them(key, value):
    section, name = key.split(".")
    with suppress(ValueError):
        plain = settings._plain(settings.Settings, {section: {name: value}})
        assert [repr(plain)] == [repr(each) for each in _by_pydantic({section: {name: value}})]


def _by_pydantic(values):
    with suppress(ValueError):
        yield settings._adapter(settings.Settings).validate_python(values)
