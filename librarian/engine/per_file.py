"""Runs a SQL step only for the files whose rows have changed, if its header has `per_file: COLUMN from TABLE, ...`.

That line promises that the rows with a file's path in COLUMN depend on no other file's rows of those tables. The
step's other inputs count whole: a change to one of them rewrites every file.
"""

from collections.abc import Mapping

from librarian.digest import digest
from librarian.engine.step import Step
from librarian.store.database import quoted
from librarian.store.working import WorkingDatabase


def replace_changed_files(db: WorkingDatabase, step: Step, versions: Mapping[str, str]) -> None:
    """`versions` are those of the step's inputs."""
    column, _, listed = step.per_file.partition(" from ")
    tables = listed.split(", ")
    shared = digest(step.sql, [versions[name] for name in step.reads if name not in tables])[:16]
    hashes = [db.part_versions(table) for table in tables]
    keys = {path: f"{shared} {[one.get(path) for one in hashes]}" for path in sorted(set().union(*hashes))}
    stale = "path IN (SELECT unnest($parts::JSON::VARCHAR[]))"
    narrowed = ", ".join(f"{name} AS NOT MATERIALIZED (FROM {name} WHERE {stale})" for name in map(quoted, tables))
    db.replace_parts_with_query(step.name, column, keys, f"WITH {narrowed} FROM (\n{step.sql}\n)")
