"""Steps that read commits, and work out who changed each current file."""

from collections.abc import Iterator
from typing import Any

from librarian.batches import batches
from librarian.digest import digest, digest_files
from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.features.history import ancestry, messages, renames
from librarian.features.history.people import Signature, coauthors, merge_people
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.shipped import PACKAGE, files_under, sql
from librarian.sources.codeowners import PLACES, CodeOwners
from librarian.sources.history import Commit, commit_ids, paths_at, read_commits
from librarian.sources.objects import absent
from librarian.store.cache import pack

MICROSECONDS = 1_000_000
_COMMITS_AT_ONCE = 20_000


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
    root, refs = context.observed.repository.root, context.observed.refs
    whole = _commit_keys(context, commit_ids(root, refs))
    # A commit that lacked objects is read again once any of them has arrived.
    query = "SELECT id, unread FROM commits WHERE len(unread) > 0"
    is_built = "commits" in context.db.tables()
    waiting = {c: unread for c, unread in context.db.tuples(query) if c in whole} if is_built else {}
    lacking = absent(root, {each for unread in waiting.values() for each in unread}, bool(refs.filtered_packs))
    keys = whole | {commit: digest(whole[commit], sorted(lacking.intersection(waiting[commit]))) for commit in waiting}

    def rows(wanted: list[str]) -> Iterator[Commit]:
        for commit in load_commits(context, wanted):
            keys[commit.id] = digest(whole[commit.id], commit.unread) if commit.unread else whole[commit.id]
            yield commit

    context.db.replace_parts("commits", "id", keys, rows)


def load_commits(context: Context, ids: list[str]) -> Iterator[Commit]:
    """From the cache, or else from git. Times are in microseconds, as tables take them."""
    observed = context.observed
    for batch in batches(ids, _COMMITS_AT_ONCE):
        keys = _commit_keys(context, batch)
        found = {c.id: c for _, c in context.cache.get_many("commits", [c + keys[c] for c in batch])}
        wanted = [commit for commit in batch if commit not in found]
        new = read_commits(observed.repository.root, wanted, observed.refs, observed.is_treeless)
        context.cache.put("commits", ((c.id, c.id + keys[c.id], pack(c)) for c in new if not c.unread))
        context.work["commits"] += len(new)
        for commit in (*found.values(), *new):
            times = commit.authored_at * MICROSECONDS, commit.committed_at * MICROSECONDS
            yield commit._replace(authored_at=times[0], committed_at=times[1])


def _commit_keys(context: Context, ids: list[str]) -> dict[str, str]:
    """What git shows of a commit depends on how much of the repository it has."""
    refs, version = context.observed.refs, digest_files(files_under(PACKAGE / "sources"))[:8]
    shared, boundary = f"{version}{bool(refs.filtered_packs):d}{context.observed.is_treeless:d}", set(refs.boundary)
    return {commit: f"{shared}{commit in boundary:d}" for commit in ids}


@step(Stage.INFER, Domain.HISTORY, reads=("commits", "git_files"))
def people(context: Context) -> None:
    """Each author and co-author, with all the names and addresses that they have used."""
    signed = [
        (signature, at)
        for name, email, at, trailers in context.db.tuples(sql("queries/history/signatures"))
        for signature in (Signature(name, email), *coauthors(trailers))
    ]
    context.db.replace("people", merge_people(signed, _git_file(context, ".mailmap")))


@step(Stage.INFER, Domain.HISTORY, reads=("commits", "people", "git_files"), sources=(Source.GIT,))
def commit_facts(context: Context) -> None:
    """Each commit's author, whether it is a fix, a revert or a bulk change, and the reason in its message."""
    query = "SELECT unnest(signatures), id, is_bot FROM people"
    known = {Signature(**signature): (person, is_bot) for signature, person, is_bot in context.db.tuples(query)}
    ignored = messages.ignored_revisions(_git_file(context, ".git-blame-ignore-revs"))
    found = {row[0]: row[1:] for row in context.db.tuples(sql("queries/history/commit_messages"))}
    parents = {commit: row[0] for commit, row in found.items()}
    order = ancestry.oldest_first(parents, lambda commit: found[commit][1])
    numbers = {commit: messages.pull_request(found[commit][4], found[commit][5]) for commit in order}
    landed_by = ancestry.landings(parents, [commit for commit in order if numbers[commit]])

    def rows() -> Iterator[tuple[Any, ...]]:
        tree_size = len(paths_at(context.observed.repository.root, context.observed.refs.head))
        for position, commit in reversed(list(enumerate(order))):
            _, _, name, email, subject, body, files, added, deleted = found[commit]
            authors = dict(known[signature] for signature in (Signature(name, email), *coauthors(body)))
            person, *others = authors
            is_bulk = commit in ignored or messages.is_bulk(subject, files, added, tree_size)
            kind = is_bulk, all(authors.values()), messages.is_fix(subject)
            said = messages.reverted(subject, body), messages.reason(subject, body), messages.issues(subject, body)
            number = numbers[landed_by[commit]] if commit in landed_by else None
            yield commit, position, person, others, files, *kind, *said, number
            tree_size += deleted - added

    context.db.replace("commit_facts", rows())


@step(Stage.INFER, Domain.HISTORY, reads=("commits", "commit_facts"), sources=(Source.GIT,))
def file_history(context: Context) -> None:
    """Each change to each file in HEAD, listed under its current path by following renames."""
    today = paths_at(context.observed.repository.root, context.observed.refs.head)
    changes = map(renames.Change._make, context.db.tuples(sql("queries/history/changes_in_order")))
    followed = [(path, change.position, change.number) for path, change in renames.follow(changes, today)]
    context.db.replace("file_history", [])
    if followed:
        with context.db.offering("SELECT '' AS path, 0 AS position, 0 AS number", followed):
            context.db.tuples(sql("queries/history/file_history"))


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
