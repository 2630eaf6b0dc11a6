"""Steps that read commits, and work out who changed each current file."""

import json
from collections.abc import Iterator
from typing import Any

from librarian.digest import digest
from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.features.history import ancestry, messages, renames
from librarian.features.history.commit_rows import Row, commit_keys, load_rows, reachable
from librarian.features.history.people import Signature, merge_people
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.shipped import sql
from librarian.sources.blobs import paths_at
from librarian.sources.codeowners import PLACES, CodeOwners
from librarian.sources.objects import Inventory


@step(Stage.OBSERVE, Domain.HISTORY, reads=("commits",), sources=(Source.GIT,))
def head(context: Context) -> None:
    """The checked-out commit, and whether the clone's history is complete."""
    refs, treeless = context.observed.refs, context.observed.is_treeless
    [(lacks_files, lacks_changes)] = context.db.tuples(sql("queries/history/unread_history"))
    lacks = treeless or lacks_files or lacks_changes, treeless or lacks_changes, bool(refs.filtered_packs)
    context.db.replace("head", [(refs.head, refs.is_repository, list(refs.boundary), *lacks)])


@step(Stage.OBSERVE, Domain.HISTORY, sources=(Source.GIT,))
def commits(context: Context) -> None:
    """Each commit reachable from HEAD, with the files that it changed."""
    keys, whole = commit_keys(context, reachable(context)), dict[str, str]()

    def wait_for(commit: str, objects: list[str]) -> None:
        """A commit that lacked objects is read again once any of them has arrived."""
        keys[commit] = digest(whole.setdefault(commit, keys[commit]), objects)

    query = "SELECT id, unread FROM commits WHERE len(unread) > 0"
    is_built = "commits" in context.db.tables()
    waiting = {c: unread for c, unread in context.db.tuples(query) if c in keys} if is_built else {}
    inventory = Inventory(context.observed.repository.root, bool(context.observed.refs.filtered_packs))
    lacking = inventory.absent({each for unread in waiting.values() for each in unread})
    for commit, unread in waiting.items():
        wait_for(commit, sorted(lacking.intersection(unread)))

    def rows(wanted: list[str]) -> Iterator[Row]:
        for row in load_rows(context, wanted):
            commit, *_, unread, _ = row
            if unread:
                wait_for(commit, unread)
            elif commit in whole:
                keys[commit] = whole[commit]
            yield row

    context.db.replace_parts("commits", "id", keys, rows)


@step(Stage.INFER, Domain.HISTORY, reads=("commits", "git_files"))
def people(context: Context) -> None:
    """Each author and co-author, with all the names and addresses that they have used."""
    found = context.db.tuples(sql("queries/history/signatures"))
    signed = ((Signature(name, email), count, at) for name, email, count, at in found)
    context.db.replace("people", merge_people(signed, _git_file(context, ".mailmap")))


@step(Stage.INFER, Domain.HISTORY, reads=("commits", "people", "git_files"), sources=(Source.GIT,))
def commit_facts(context: Context) -> None:
    """Each commit's author, whether it is a fix, a revert or a bulk change, and the reason in its message."""
    parents, numbers = dict[int, list[int]](), dict[int, int]()
    for commit, parent, number in context.db.tuples(sql("queries/history/commit_graph")):
        parents.setdefault(commit, []).append(parent)
        numbers[commit] = number
    order = ancestry.oldest_first(parents)
    landed_by = ancestry.landings(parents, [commit for commit in order if numbers[commit]])
    context.db.replace_with_query(
        "commit_facts",
        sql("queries/history/commit_facts"),
        order=json.dumps(order),
        pull_requests=json.dumps([numbers[landed_by[commit]] if commit in landed_by else None for commit in order]),
        ignored=json.dumps(sorted(messages.ignored_revisions(_git_file(context, ".git-blame-ignore-revs")))),
        head_files=len(paths_at(context.observed.repository.root, context.observed.refs.head)),
        bulk_files=messages.BULK_FILES,
        sweep_files=messages.SWEEP_FILES,
    )


@step(Stage.INFER, Domain.HISTORY, reads=("commits", "commit_facts"), sources=(Source.GIT,))
def file_history(context: Context) -> None:
    """Each change to each file in HEAD, listed under its current path by following renames."""
    today = paths_at(context.observed.repository.root, context.observed.refs.head)
    changes = map(renames.Change._make, context.db.tuples(sql("queries/history/renaming_changes")))
    names = [{"file": path, **vars(name)} for path, name in renames.follow(changes, today)]
    context.db.replace_with_query("file_history", sql("queries/history/file_history"), names=json.dumps(names))


@step(Stage.INFER, Domain.HISTORY, reads=("git_files", "file_roles"))
def code_owners(context: Context) -> None:
    """The CODEOWNERS rules that apply to each file, and the invalid lines that GitHub or GitLab would skip."""
    found = {row[0]: row[1:] for row in context.db.tuples("SELECT path, text, skipped FROM git_files")}
    rows: list[tuple[Any, ...]] = []
    if place := next((place for place in PLACES if place in found), None):
        (text, skipped), paths = found[place], context.db.column("SELECT path FROM file_roles")
        declared = CodeOwners(place, text or "", ".gitlab-ci.yml" in paths)
        problems = [(1, f"the file is not read: {skipped}")] if skipped else declared.problems
        rows += [(None, [], place, *problem) for problem in problems]
        rows += [(path, rule.owners, place, rule.line, None) for path in paths for rule in declared.rules_for(path)]
    context.db.replace("code_owners", rows)


def _git_file(context: Context, path: str) -> str:
    return context.db.value("SELECT text FROM git_files WHERE path = $path", path=path) or ""
