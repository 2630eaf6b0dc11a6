"""Steps that feed the quality map: nesting depth, duplicated functions and the age of TODOs."""

from collections import defaultdict

from librarian.digest import digest
from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.features.code.steps.extraction import READS, File, Rows, start_parsing, write_from_facts
from librarian.features.history.comment_ages import Version, first_commits
from librarian.languages.facts import FileFacts
from librarian.model.entity import entity_id
from librarian.model.staleness import Domain
from librarian.shipped import sql

MOST_DATED = 300  # Each costs about eight old versions of its file, and this many take about a second.


@step(Stage.EXTRACT, Domain.QUALITY, reads=READS, ahead=start_parsing)
def function_bodies(context: Context) -> None:
    """Each function's nesting depth, and a hash of its body for finding duplicates."""

    def rows(file: File, facts: FileFacts) -> Rows:
        for each in facts.definitions:
            if each.complexity and (each.nesting or each.body_digest):
                yield file.path, entity_id(file.path, each.key), each.nesting, each.body_digest

    write_from_facts(context, "function_bodies", rows)


@step(Stage.INFER, Domain.QUALITY, reads=("comments", "file_roles", "file_history", "commits"))
def todo_ages(context: Context) -> None:
    """The commit that added each TODO comment in a source file."""
    files = {path: rest for path, *rest in context.db.tuples(sql("queries/history/todos_to_date"), most=MOST_DATED)}

    def rows(paths: list[str]) -> Rows:
        versions: dict[str, list[Version]] = defaultdict(list)
        query = "SELECT path, commit, path_then FROM file_history WHERE path IN $paths ORDER BY position, path_then"
        for path, commit, path_then in context.db.tuples(query, paths=paths):
            versions[path].append((commit, path_then))
        comments = [(path, text) for path in paths for text in files[path][0]]
        found = first_commits(context.observed.repository.root, comments, versions)
        return ((*comment, commit) for comment, commit in found.items())

    context.db.replace_parts("todo_ages", "path", {path: digest(files[path]) for path in files}, rows)
