"""What a change forgot: files that usually change too, a new file where one is usual, generated files, and docs."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname

from librarian.features.code.calls import word_pattern
from librarian.features.history.messages import CHANGELOG
from librarian.features.review.changes.entities import EntityChange
from librarian.features.review.comparison import Comparison
from librarian.features.review.findings import Finding
from librarian.features.review.generated import out_of_date
from librarian.features.review.public import PublicApi
from librarian.frameworks.wiring.tables import MIGRATION, NOT_STORED
from librarian.model.reply import Row
from librarian.repositories.declarations import reads
from librarian.shipped import sql
from librarian.text import counted, some

# Usual is about two times in three, with this change counted as a miss, and three times at least: twice may be chance.
# At one in two, most of these notes were noise.
_USUAL_SHARE, _USUAL_TIMES = 0.65, 3
_LOGGED_SHARE = 0.5  # Lower, as even a strict project logs no mere refactoring.
_MOST_COMPANIONS = 5
_MOST_NAMES = 100  # That documents are searched for. Each takes a scan.
_FIELD_CHANGES = ("added", "removed", "renamed", "moved", "signature", "default", "annotation")
# Arguments of a field that the database knows of. Others, such as a description, need no migration.
_OF_SCHEMA = re.compile(
    r"\b(?:max_length|length|nullable|null|unique|index|db_\w+|primary_key|foreign_key|server_default|ondelete|sa_\w+"
    r"|max_digits|decimal_places)\s*=\s*[^,)]+|\b[A-Z]\w*(?:\(\d[\d, ]*\))?(?=[,()])|\bNone(?= =)|^[^=]*?: [\w.]+"
)
_MAKE_MIGRATION = {
    "sqlalchemy": "alembic revision --autogenerate",
    "sqlmodel": "alembic revision --autogenerate",
    "django": "python manage.py makemigrations",
    "prisma": "prisma migrate dev",
}


@reads(
    Comparison,
    *("file_roles", "models", "commits", "file_history", "cochange"),
    *("manifests", "jobs", "route_clients", "shared_types"),
)
def forgotten(comparison: Comparison, api: PublicApi) -> list[Finding]:
    found = [
        *_migrations(comparison),
        *_changelog(comparison, api),
        *out_of_date(comparison, api),
        *_documents(comparison, api),
    ]
    said = {one.path for one in found}
    return [*found, *(one for one in (*_new_files(comparison), *_companions(comparison)) if one.path not in said)]


def _edited(comparison: Comparison) -> list[str]:
    """The files that were there before, but for code in which only comments and layout changed."""
    same = {
        pair.new.path
        for pair in comparison.pairs
        if pair.old and pair.new
        if pair.old.all_tokens == pair.new.all_tokens
    }
    return [one.path for one in comparison.change.files if one.old and one.new and one.path not in same]


def _migrations(comparison: Comparison) -> Iterator[Finding]:
    if any(one.new and MIGRATION.search(one.path) for one in comparison.change.files):
        return
    for model in comparison.reading.db.rows(sql("queries/review/models")):
        changed = [one for one in comparison.own_entities if _alters(one, model)]
        is_schema = model["model"] is None and not MIGRATION.search(model["path"]) and _table_differs(comparison, model)
        if not model["folder"] or not (changed or is_schema):
            continue
        names = some([(one.old or one.latest).key for one in changed]) or model["path"]
        message = f"The table {model['name']} changes ({names}), and no migration is added."
        yield Finding("review", "migration", model["folder"], None, message, _MAKE_MIGRATION.get(model["framework"]))


def _alters(change: EntityChange, model: Row) -> bool:
    place, definition = change.latest, change.latest.definition
    if change.how == "added" and place.id == model["model"]:
        return True
    if change.how not in _FIELD_CHANGES or definition.kind != "field" or not place.parent:
        return False
    if place.parent.id not in model["lineage"] or "assigned" in place.file.modifiers_of(place.key):
        return False
    columns = {_squeezed(column) for column in model["columns"]}
    is_column = bool(columns & {_squeezed(definition.name), _squeezed(definition.name) + "id"})
    if change.how == "removed":
        is_plain = definition.name.startswith("_") or re.match(
            r"\w+ = (?![\w.]*(?:Column|Field|Key|column))", definition.signature
        )
        return not (is_column or is_plain or NOT_STORED.search(definition.signature))
    if change.how == "moved" and change.old and change.old.parent:
        return change.old.parent.id not in model["lineage"] and is_column
    if change.before and model["framework"] != "django":
        return is_column and _OF_SCHEMA.findall(change.before) != _OF_SCHEMA.findall(change.after)
    return is_column


def _squeezed(name: str) -> str:
    return name.lower().replace("_", "")


def _table_differs(comparison: Comparison, model: Row) -> bool:
    """For a table in a schema file, whose block runs to the next line that closes at the margin."""
    change = next((one for one in comparison.change.files if one.path == model["path"]), None)
    if not change or not change.new:
        return False
    block = re.match(r"(?s).*?(?:\n[)}]|;|\Z)", "\n".join(change.new.lines[model["line"] - 1 :]))
    return bool(block) and "".join(block[0].split() if block else ()) not in "".join(
        change.old.text.split() if change.old else ()
    )


def _changelog(comparison: Comparison, api: PublicApi) -> Iterator[Finding]:
    paths = sorted({one.latest.file.path for one in comparison.own_entities if one.how != "annotation"})
    if not paths or any(CHANGELOG.search(path) for path in comparison.touched):
        return
    db = comparison.reading.db
    logs = [path for path in db.column("SELECT path FROM files WHERE role != 'vendored'") if CHANGELOG.search(path)]
    rows = db.rows(sql("queries/review/changelog_habit"), paths=paths, logs=logs) if logs else []
    for row in rows[:1]:
        is_habit = row["together"] >= _USUAL_TIMES and row["together"] >= _LOGGED_SHARE * row["changes"]
        if is_habit or api.findings:
            habit = f"{row['together']} of the last {counted(row['changes'], 'change')} to these files have one"
            message = f"No changelog entry: {habit if is_habit else 'the public API changes'}."
            yield Finding("note", "changelog", row["place"], None, message)


def _new_files(comparison: Comparison) -> Iterator[Finding]:
    added = {dirname(one.path) for one in comparison.change.files if not one.old}
    values = {"paths": _edited(comparison), "share": _USUAL_SHARE, "times": _USUAL_TIMES}
    for folder, path, together, changes in comparison.reading.db.tuples(
        sql("queries/review/usual_additions"), **values
    ):
        # Migrations and changelogs have their own, more exact, rules.
        if folder not in added and not CHANGELOG.search(f"{folder}/a.md") and not MIGRATION.search(f"{folder}/"):
            message = f"{together} of {changes} changes to {path} added a file here."
            yield Finding("note", "new-file", folder, None, message)


def _companions(comparison: Comparison) -> Iterator[Finding]:
    values = {"paths": _edited(comparison), "share": _USUAL_SHARE, "times": _USUAL_TIMES}
    rows = comparison.reading.db.tuples(sql("queries/review/companions"), touched=sorted(comparison.touched), **values)
    for other, path, together, changes in [row for row in rows if not CHANGELOG.search(row[0])][:_MOST_COMPANIONS]:
        yield Finding("note", "co-change", other, None, f"It changed in {together} of {changes} changes to {path}.")


def _documents(comparison: Comparison, api: PublicApi) -> Iterator[Finding]:
    db = comparison.reading.db
    fates = {"removed": "is removed", "signature": "has another signature", "default": "has another default"}
    changes = [one for one in comparison.own_entities if one.how in fates or one.how == "renamed"]
    changes = [one for one in changes if api.has(one) or one.latest.definition.kind != "variable"]
    changes = [one for one in changes if not comparison.is_inherited(one)]
    old_lines = {one.path: set(one.old.lines if one.old else ()) for one in comparison.change.files}
    for change in changes[:_MOST_NAMES]:
        assert change.old
        name, is_gone = change.old.definition.name, change.how in ("removed", "renamed")
        fate = fates.get(change.how) or f"is now {change.latest.definition.name}"
        is_unique = db.value(sql("queries/review/namesakes"), name=name) <= (0 if is_gone else 1)
        pattern = _mention(change, is_unique)
        for row in db.rows(sql("queries/review/doc_mentions"), name=name, word_pattern=word_pattern(name)):
            path, line = row["path"], row["line"]
            # What the change itself wrote is meant. So is what it left in a document that it revised, if still true.
            is_revised = path in old_lines and (row["text"] not in old_lines[path] or not is_gone)
            is_own = change.new and row["id"] == change.new.id
            if not (is_revised or is_own or CHANGELOG.search(path)) and pattern.search(row["text"]):
                yield Finding("note", "docs", path, line, f"Names {change.old.key}, which {fate}.")


def _mention(change: EntityChange, is_unique: bool) -> re.Pattern[str]:
    """A name that is also a plain word, or that others share, counts only where it is qualified or set as code."""
    assert change.old
    name = change.old.definition.name
    holder = change.old.parent.definition.name if change.old.parent else basename(change.old.file.path).split(".")[0]
    own, qualified = re.escape(name), rf"\b{re.escape(holder)}(?:\.|::|#){re.escape(name)}\b"
    if not is_unique or name.startswith("__"):
        return re.compile(qualified)
    is_distinct = re.search(r"[a-z]_|[a-z][A-Z]|[A-Z]_", name)
    return re.compile(rf"\b{own}\b" if is_distinct else rf"{qualified}|`~?(?:\w+\.)*{own}(?:`|\()")
