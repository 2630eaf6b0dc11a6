"""Steps that observe git's history."""

from collections.abc import Iterator

from librarian.digest import digest_files
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.pipeline.context import Context, batches
from librarian.pipeline.step import Stage, step
from librarian.shipped import PACKAGE, files_under
from librarian.sources.history import Commit, commit_ids, read_commits
from librarian.store.cache import pack

_MICROSECONDS = 1_000_000
_COMMITS_AT_ONCE = 20_000


@step(Stage.OBSERVE, Domain.HISTORY, sources=(Source.GIT,))
def head(context: Context) -> None:
    """The commit that is checked out, and how complete the history behind it is."""
    refs = context.observed.refs
    context.db.replace("head", [(refs.head, refs.is_repository, list(refs.boundary), refs.partial)])


@step(Stage.OBSERVE, Domain.HISTORY, sources=(Source.GIT,))
def commits(context: Context) -> None:
    """Each commit that leads to HEAD, with the files that it changed."""
    root, refs = context.observed.repository.root, context.observed.refs
    version, boundary = digest_files(files_under(PACKAGE / "sources"))[:8], set(refs.boundary)
    # What git shows of a commit depends on how much of the repository it has.
    keys = {commit: f"{version}{refs.partial:d}{commit in boundary:d}" for commit in commit_ids(root, refs)}

    def load(wanted: list[str]) -> Iterator[Commit]:
        for batch in batches(wanted, _COMMITS_AT_ONCE):
            found = {c.id: c for _, c in context.cache.get_many("commits", [c + keys[c] for c in batch])}
            new = list(read_commits(root, [commit for commit in batch if commit not in found], refs))
            context.cache.put("commits", ((c.id, c.id + keys[c.id], pack(c)) for c in new))
            context.work["commits"] += len(new)
            for commit in (*found.values(), *new):
                times = commit.authored_at * _MICROSECONDS, commit.committed_at * _MICROSECONDS
                yield commit._replace(authored_at=times[0], committed_at=times[1])

    context.db.replace_parts("commits", "id", keys, load)
