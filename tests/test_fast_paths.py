"""Each shortcut gives what the long way does."""

import re

import dagster as dg
import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.sources.secrets import mask
from librarian.store.home import Home
from librarian.store.terms import ascii_words, terms
from librarian_assets.instance.home import open_instance
from tests.sources.test_secrets import GITHUB, PEM, PIECES


@given(st.lists(st.sampled_from([*PIECES, GITHUB, PEM, "PWD", "Bearer ", "a1" * 10, "Fix it"])).map("".join))
def test_a_message_is_masked_as_a_text_file_is(text):
    assert mask(text) == mask(text, "notes.txt")


@given(st.text(st.characters(max_codepoint=127) | st.sampled_from("é字")))
def test_ascii_is_split_as_other_text_is(text):
    assert ascii_words(text) == re.findall(r"\w+", text, re.ASCII)
    assert terms(text) == terms(text + " …")


@pytest.mark.system
def test_the_event_log_remembers_only_until_an_event_changes_the_answer(tmp_path):
    def latest():
        (record,) = instance.get_asset_records([dg.AssetKey("a")])
        return record

    def materialize(description):
        instance.report_runless_asset_event(dg.AssetMaterialization("a", description))

    with open_instance(Home(tmp_path)) as instance:
        materialize("first")
        with instance.event_log_storage.cached_for_run():
            assert latest() is latest()
            materialize("second")
            assert latest().asset_entry.last_materialization.asset_materialization.description == "second"
        assert latest() is not latest()
