"""Notes that a team shares in a file."""

import json
import re
from dataclasses import asdict
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from librarian import api
from librarian.errors import BadInput
from librarian.features.feedback.answers import record_correction
from librarian.features.notes.notes import record_note
from librarian.features.notes.shared_file import export_notes, import_notes, read_notes
from librarian.model.citation import Citation
from librarian.sources.roles import unreadable_reason
from librarian.store.home import Home, Repository
from librarian.store.ledger import NOTE, Ledger
from librarian.store.note_removal import erase
from tests.features.notes.test_notes import BILLING, files_with
from tests.harness import Project

CITATION = Citation.of("a.py", ["def a(): pass"], 1, 1)
TOKEN = "ghp_" + "a1" * 18


def new_ledger(folder, *texts):
    ledger = Ledger(Repository(Home(folder), "name", folder, "family"))
    for text in texts:
        record_note(ledger, "a.py::a", text, [CITATION], None)
    return ledger


def texts_in(ledger):
    return sorted(entry.body["text"] for entry in ledger.entries(kind=NOTE))


@pytest.fixture
def file(tmp_path):
    export_notes(new_ledger(tmp_path / "first", "Größe in €", "Second"), tmp_path / "notes.jsonl")
    return tmp_path / "notes.jsonl"


def test_a_team_shares_notes_corrections_and_removals_through_git(project, commit_and_index, tmp_path):
    def said(who):
        return sorted(row["statement"] for row in who.results("notes", "list"))

    def share(who):
        who.json("notes", "export", "--out", "notes.jsonl")
        who.commit({".gitattributes": "notes.jsonl merge=union\n"})

    ann = commit_and_index(project, BILLING)
    wrong, unwanted = (ann.results("note", "pay", text)[0]["id"] for text in ("In cents", "A zebra"))
    share(ann)
    ann.git("clone", "-q", ".", str(tmp_path / "bob"))
    bob = Project(tmp_path / "bob", tmp_path / "bobs-home")
    assert bob.run("notes", "import", "notes.jsonl").out.startswith("Added 2 notes and 0 corrections")
    assert bob.results("notes", "list") == ann.results("notes", "list")

    with bob.environment(), api.open(bob.root) as opened:
        opened.feedback(wrong, correction="In pence")
        opened.note("refund", "Takes a fee")
        assert opened.notes_export(bob.root / "notes.jsonl").results[0]["notes"] == 3
    share(bob)
    with ann.environment(), api.open(ann.root) as opened:
        opened.notes_remove(unwanted)
        share(ann)
        ann.git("pull", "-q", "--no-rebase", "--no-edit", str(bob.root))
        first, again = (opened.notes_import(ann.root / "notes.jsonl").results[0] for _ in range(2))
        assert [(each["added"], each["corrected"]) for each in (first, again)] == [(1, 1), (0, 0)]
        assert [row["status"] for row in opened.notes("pay").results] == ["corrected"]
    bob.git("pull", "-q")
    assert bob.results("notes", "import", "notes.jsonl")[0]["removed"] == 1
    assert said(ann) == said(bob) == ["Correction: In pence (The note said: In cents)", "Takes a fee"]
    assert files_with(bob.home, "zebra") == set()

    for who in (ann, bob):
        who.json("notes", "export", "--out", "notes.jsonl")
    assert (ann.root / "notes.jsonl").read_text() == (bob.root / "notes.jsonl").read_text()


def test_an_export_keeps_what_the_file_has_and_an_old_file_brings_no_removed_note_back(file, tmp_path):
    old, mine = read_notes(file), new_ledger(tmp_path / "mine", "Mine")
    assert len(export_notes(mine, file).kept) == 3
    import_notes(mine, old)
    erase(mine, list(old.kept))
    assert (import_notes(mine, old).removed_before, texts_in(mine)) == (2, ["Mine"])
    record_note(mine, "a.py::a", "Second", [CITATION], None)  # To say it again is a new note.
    export_notes(mine, file)
    import_notes(mine, read_notes(file))
    assert texts_in(mine) == sorted(note.text for note in read_notes(file).kept.values()) == ["Mine", "Second"]


def test_a_removal_in_the_file_erases_the_renewals_made_here(file, tmp_path):
    import_notes(mine := new_ledger(tmp_path / "mine"), read_notes(file))
    record_note(mine, "a.py::a", "Second", [Citation.of("a.py", ["def a(): return 1"], 1, 1)], None)
    theirs = new_ledger(tmp_path / "first")
    erase(theirs, [entry.id for entry in theirs.entries() if entry.body["text"] == "Second"])
    export_notes(theirs, file)
    assert (import_notes(mine, read_notes(file)).removed, texts_in(mine)) == (1, ["Größe in €"])


def test_an_import_says_which_notes_are_about_code_that_is_not_here(project, commit_and_index, file, tmp_path):
    commit_and_index(project, {"a.py": "def a(): pass\n"})
    cited = Citation.of("z.py", ["def z(): return 1"], 1, 1)
    stray = record_note(other := new_ledger(tmp_path / "other"), "z.py::z", "Not ours", [cited], None)
    export_notes(other, file)
    assert [gap["subjects"] for gap in project.json("notes", "import", file)["gaps"]] == [[stray]]


def test_secrets_are_masked_on_import_and_those_that_an_older_release_stored_on_export(file, tmp_path):
    old = new_ledger(tmp_path / "old")
    note = old.record(NOTE, "a.py::a", {"text": f"Uses {TOKEN}", "citations": [asdict(CITATION)]})
    old.record("correction", note, {"key": note, "text": f"No, {TOKEN}"})
    export_notes(old, file)
    assert (file.read_text().count("REDACTED"), TOKEN in file.read_text()) == (2, False)

    file.write_text(file.read_text().replace("REDACTED", TOKEN))
    import_notes(fresh := new_ledger(tmp_path / "fresh"), read_notes(file))
    assert "Uses REDACTED" in texts_in(fresh)
    assert TOKEN.encode() not in fresh.path.read_bytes()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda line: line[:50], "Invalid JSON"),
        (lambda line: "[]", "should be an object"),
        (lambda line: f"=======\n{line}", "merge conflict marker"),
        (lambda line: line.replace('"format": 1', '"format": 2, "more": 1'), "Upgrade Librarian"),
        (lambda line: line.replace('"a.py"', '"../a.py"'), "citations.0.path: it must be a path within"),
        (lambda line: line.replace('"noted_at": "2', '"noted_at": "3'), "noted_at: it must be a time in the past"),
        (lambda line: line.replace('"text"', '"txet"'), "text: Field required"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_changed(project, file, change, cause):
    first, second = file.read_text().splitlines()
    file.write_text(bad := f"{first}\n{change(second)}\n")
    for command in (("import", file), ("export", "--out", file)):
        outcome = project.run("notes", *command)
        assert (outcome.status, f"{file}:2: " in outcome.err, cause in outcome.err) == (2, True, True), outcome.err
    assert (file.read_text(), Ledger(project.repository).entries()) == (bad, [])


def test_an_export_writes_through_no_link_and_over_nothing_else(file, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "README").write_text("Hello\n")
    for name in ("link", "first", "README", "absent/notes.jsonl"):
        with pytest.raises(BadInput, match=name):
            export_notes(new_ledger(tmp_path / "first"), tmp_path / name)
    assert ((tmp_path / "elsewhere").exists(), (tmp_path / "README").read_text()) == (False, "Hello\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_that_windows_has_saved_is_read_the_same(file, encoding):
    before = read_notes(file)
    file.write_text(file.read_text().replace("\n", "\r\n\r\n"), encoding=encoding)
    assert read_notes(file) == before


def test_the_example_in_the_docs_is_read(file):
    page = (Path(__file__).parents[3] / "docs/reference/notes.md").read_text()
    file.write_text(re.search(r"```json\n(.*?)```", page, re.S)[1])
    notes = read_notes(file)
    assert ([note.text for note in notes.kept.values()], len(notes.removed)) == (["Amounts are in cents"], 1)


def test_a_line_in_another_encoding_is_refused_and_garbles_no_other(file):
    [line] = [each for each in file.read_text().splitlines() if "Größe" in each]
    file.write_bytes(f"{line}\n".encode() + line.encode("cp1252"))
    with pytest.raises(BadInput, match=r"notes.jsonl:2: this is not UTF-8"):
        read_notes(file)


def test_only_a_file_of_notes_is_left_out_of_the_index(file):
    for start in (b"", b"\xef\xbb\xbf", b"<<<<<<< HEAD\n"):
        assert unreadable_reason(start + file.read_bytes()) == "exported notes"
    compact = json.dumps(json.loads(file.read_text().splitlines()[0]), sort_keys=True, separators=(",", ":"))
    assert {unreadable_reason(compact.encode(each)) for each in ("utf-8", "utf-16")} == {"exported notes"}
    assert unreadable_reason(json.dumps({"id": "f" * 32, "subject": "An email", "format": 1}).encode()) is None


TEXTS = st.lists(st.text(min_size=1, max_size=20).filter(str.strip), min_size=1, max_size=3)


@settings(max_examples=25)
@given(TEXTS, st.text(max_size=20), st.randoms())
def test_any_notes_come_back_whole_from_lines_in_any_order_and_number(tmp_path_factory, texts, correction, random):
    folder = tmp_path_factory.mktemp("shared")
    ours, theirs, file = new_ledger(folder / "ours", *texts), new_ledger(folder / "theirs"), folder / "notes.jsonl"
    export_notes(ours, file)
    lines, note = file.read_bytes().splitlines(keepends=True), ours.entries()[0].id
    record_correction(ours, note, correction, {"key": note})
    export_notes(ours, file)
    whole = file.read_bytes()
    lines += whole.splitlines(keepends=True)
    file.write_bytes(b"".join(random.sample(lines, len(lines))))

    import_notes(theirs, read_notes(file))
    entries = theirs.entries()
    import_notes(theirs, read_notes(file))
    assert (theirs.entries(), texts_in(theirs)) == (entries, texts_in(ours))
    export_notes(theirs, folder / "again.jsonl")
    assert (folder / "again.jsonl").read_bytes() == whole


@given(st.integers(0, 600), st.integers(0, 9), st.binary(max_size=6))
def test_a_damaged_file_is_read_or_refused_as_bad_input(made_once, tmp_path_factory, start, length, inserted):
    def make(folder):
        export_notes(new_ledger(folder, "One", "Two"), folder / "notes.jsonl")

    data, file = (made_once("notes", make) / "notes.jsonl").read_bytes(), tmp_path_factory.getbasetemp() / "damaged"
    file.write_bytes(data[:start] + inserted + data[start + length :])
    try:
        assert len(read_notes(file).kept) == 2
    except BadInput as error:
        assert str(error).startswith(f"{file}:")
