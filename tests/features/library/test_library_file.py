"""Reading and editing library.yaml."""

from datetime import date

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from librarian.errors import BadInput
from librarian.features.library import editing
from librarian.store.library_file import fields
from librarian.store.library_file.catalog import parse, read_catalog

EXAMPLE = """\
entries:
  - id: LIB-0001
    title: "Example Book Title"
    author: "Author Name"
    isbn: ""                      # optional: 10- or 13-digit ISBN (for lookup, disambiguation)
    type: book                    # book | article | reference | other
    status: active                # active | deprecated
    scope: []                     # optional: topics this source covers (for query routing)
    read_id: null                 # optional: READ-XXXX if also in Reading List
    source: manual                # manual | path | url (for future RAG/indexing)
    added_at: 2026-02-XX
    notes: ""                     # optional
"""
SOUND = {
    "id": "LIB-0002",
    "title": "Two",
    "type": "book",
    "status": "active",
    "source": "manual",
    "added_at": "2026-02-03",
}


def entry_text(**changes):
    pairs = [f"{name}: {value}" for name, value in (SOUND | changes).items() if value is not None]
    return "  - " + "\n    ".join(pairs) + "\n"


def test_the_specifications_example_loads_and_its_placeholder_date_is_warned_of():
    (entry,) = parse(EXAMPLE)
    assert (entry.is_active, entry.title, entry.isbn, entry.read_id) == (True, "Example Book Title", None, None)
    assert list(map(str, entry.problems)) == ["LIB-0001: added_at is not a whole date. Write it as YYYY-MM-DD"]


@pytest.mark.parametrize(
    ("name", "spelled", "value"),
    [
        ("isbn", "0306406152", "9780306406157"),
        ("isbn", "080442957X", "9780804429573"),
        ("isbn", "ISBN 0-8044-2957-x", "9780804429573"),
        ("isbn", "978-0-306-40615-7", "9780306406157"),
        ("status", "Active", "active"),
        ("title", "1984", "1984"),
        ("title", "No", "No"),
        ("scope", "space, science", ("space", "science")),
        ("read_id", "read-0042", "READ-0042"),
        ("evidence_tier", "2", "2"),
        *(
            ("added_at", spelled, date(2026, 2, 13))
            for spelled in ("2026/2/13", "20260213", "13.02.2026", "2/13/2026", "13th Feb 2026", "February 13, 2026")
        ),
        ("added_at", "2026-02-13T23:30:00-05:00", date(2026, 2, 13)),
    ],
)
def test_a_value_reads_as_it_was_meant(name, spelled, value):
    (entry,) = parse("entries:\n" + entry_text(**{name: spelled}))
    assert (getattr(entry, name), entry.problems) == (value, ())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_another_encoding_with_crlf_reads_like_the_clean_file(tmp_path, encoding):
    text = EXAMPLE.replace("Author Name", "Équipe")
    (tmp_path / "library.yaml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_catalog(tmp_path).entries == parse(text)


@pytest.mark.parametrize(
    ("changes", "named", "is_usable"),
    [
        ({"status": "retired"}, "LIB-0002: status is not one of active, deprecated", False),
        ({"status": "active\n    status: deprecated"}, "LIB-0002: status is ambiguous", False),
        ({"title": None}, "LIB-0002: title is missing", False),
        ({"id": "LIB-2"}, "LIB-2: id is not of the form", False),
        ({"id": None}, "entry 2: id is missing", False),
        ({"source": "[path, url]"}, "LIB-0002: source should be one value", False),
        ({"isbn": "0306406153"}, "LIB-0002: isbn has a wrong check digit", True),
        ({"isbn": "9.78031E+12"}, "LIB-0002: isbn has neither", True),
        ({"added_at": "02/03/2026"}, "LIB-0002: added_at is ambiguous", True),
        ({"added_at": "2026-02-30"}, "LIB-0002: added_at is not a valid date", True),
        ({"read_id": "42"}, "LIB-0002: read_id is not of the form", True),
    ],
)
def test_a_fault_is_named_by_id_and_field_and_the_other_entries_still_work(changes, named, is_usable):
    first, faulty = parse(EXAMPLE + entry_text(**changes))
    assert (first.is_active, faulty.is_usable) == (True, is_usable)
    assert [str(problem)[: len(named)] for problem in faulty.problems] == [named]


def test_a_shared_id_disables_both_entries_and_a_shared_isbn_is_named():
    text = entry_text(isbn="0306406152") + entry_text(id="LIB-0003", isbn="9780306406157") + entry_text(id="lib-0003")
    entries = parse("entries:\n" + text)
    assert [entry.is_active for entry in entries] == [True, False, False]
    assert "LIB-0003: isbn is also that of LIB-0002" in map(str, entries[1].problems)


@pytest.mark.parametrize("text", ["entries: [", "- id: LIB-0001", "entries: 3", "books: [a]", "entries: " + "[" * 500])
def test_an_unreadable_file_has_no_entries_and_says_why(tmp_path, text):
    (tmp_path / "library.yaml").write_text(text)
    catalog = read_catalog(tmp_path)
    assert (catalog.entries, catalog.problem.startswith("library.yaml cannot be read")) == ([], True)


@given(st.text("0123456789X-/. TFebJan:,", max_size=24))
def test_any_value_is_read_or_refused(text):
    for reader in (fields.isbn, fields.day):
        try:
            assert reader(str(reader(text))) == reader(text)
        except ValueError as error:
            assert str(error).startswith(("is ", "has "))


LAYOUTS = [
    "",
    "# Only a comment",
    "entries: []  # None yet\nowner: us\n",
    "entries:\n# None yet\n",
    EXAMPLE,
    "\ufeff" + EXAMPLE.replace("\n", "\r\n"),
    EXAMPLE.rstrip("\n"),
    EXAMPLE + "    shelf: {room: 3}\n\n# Who keeps it\nowner: us\n",
    "entries:\n- id: LIB-0001\n  notes: |\n    Two\n    lines\n  status: 'active'\n",
    '{"entries": [{"id": "LIB-0001", "status": "active"}]}',
]


@given(st.sampled_from(LAYOUTS), st.text(min_size=1), st.lists(st.text("a :#,]\"'", min_size=1), max_size=2))
def test_adding_an_entry_only_inserts_and_any_title_stays_text(text, title, scope):
    changed = editing.with_entry(text, SOUND | {"title": title, "scope": scope})
    assert yaml.load(changed, yaml.BaseLoader)["entries"][-1] == SOUND | {"title": title, "scope": scope}
    lines = iter(changed.splitlines())
    assert text.startswith("{") or all(line.replace("entries: []", "entries:") in lines for line in text.splitlines())
    assert "\r\n" not in text or changed.count("\n") == changed.count("\r\n")


@pytest.mark.parametrize("text", LAYOUTS[4:])
def test_deprecating_changes_one_word(text):
    assert editing.with_status(text, 0, "deprecated") == text.replace("active", "deprecated", 1)


def test_a_status_that_entries_share_is_left_for_a_person_to_edit():
    text = "entries:\n" + entry_text(status="&s active") + entry_text(id="LIB-0003", status="*s")
    assert [entry.is_active for entry in parse(text)] == [True, True]
    with pytest.raises(BadInput, match="by hand"):
        editing.with_status(text, 1, "deprecated")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"entries: [{'a,' * 10_000}]", "over 9,999 entries"),
        (f"long: &long {'word ' * 20_000}\nentries: [{'{title: *long},' * 5_000}]", "aliases expand"),
    ],
    ids=["entries", "aliases"],
)
def test_a_file_that_would_slow_every_query_is_refused_at_once(text, cause):
    with pytest.raises(BadInput, match=cause):
        parse(text)
