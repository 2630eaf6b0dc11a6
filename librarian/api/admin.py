"""The operations that only the command line offers. They are not public, and no agent's tool reaches them."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Literal

from librarian.api import arguments as arg
from librarian.api.replies import Reply, typed_reply
from librarian.api.repository import Repository
from librarian.engine.refresh import refresh as build
from librarian.errors import NotIndexed
from librarian.model import reply as model
from librarian.model.confidence import deterministic
from librarian.model.reply import Row
from librarian.progress import Say
from librarian.repositories import checkouts, moves
from librarian.repositories.listing import list_repositories
from librarian.store.home import Home

Entry = Annotated[str, arg.About("Its id in `library list`, such as LIB-0001."), arg.Usage("ID")]
_WORK = ("read", "parsed", "commits", "embedded")


def refresh(repo: str | None, say: Say) -> Reply[Row]:
    """Registers the repository if it is new."""
    started, home = time.monotonic(), Home.from_environment()
    checkouts.prune_worktrees(home)
    try:
        repository = checkouts.find(home, repo)
        checkouts.fetch(repository)
    except NotIndexed:
        repository = checkouts.register(home, repo or ".", say=say)
    done = build(repository, say)
    rows = [{"step": step, "seconds": round(seconds, 3)} for step, seconds in done.seconds.items()]
    described = (repository.name, str(repository.root), done.manifest.commit)
    return typed_reply(model.Reply(*described, rows, len(rows), deterministic(), extra=cost(done.work, started)))


def cost(work: dict[str, int], started: float) -> Row:
    return {"work": dict.fromkeys(_WORK, 0) | dict(work), "seconds": round(time.monotonic() - started, 2)}


def repos(limit: int, among: set[str] | None = None) -> Reply[Row]:
    checkouts.prune_worktrees(home := Home.from_environment())
    return typed_reply(list_repositories(home, limit, among))


def remove_repository(name: str, purge: bool) -> str:
    """Returns its registered name."""
    checkouts.forget(repository := checkouts.find_exactly(Home.from_environment(), name), purge)
    return repository.name


def purge_ledger(ledger: str) -> None:
    moves.purge(Home.from_environment(), ledger)


class Admin(Repository):
    @property
    def has_llm(self) -> bool:
        return self._reader.repository.home.settings.llm.enabled

    def attach_ledger(self, ledger: str) -> dict[str, int]:
        """Returns the number of entries of each kind."""
        counts = moves.attach(ledger, self._reader.repository)
        self._reader.catch_up()
        return counts

    def diagram(self, target: str | None, path: str | None) -> Reply[Row]:
        from librarian.features.context.mermaid import diagram

        return self._answer(diagram, target, path)

    def export(
        self,
        table: str,
        form: Literal["jsonl", "csv", "parquet"],
        opening: Callable[[], AbstractContextManager[BinaryIO]],
    ) -> Reply[Row]:
        from librarian.features.tables.export import export
        from librarian.features.tables.wanted import steps_for_table

        with self._reader.reading(steps_for_table(self._reader.repository, table)) as reading:
            return typed_reply(export(reading, table, form, opening))

    def report(self, file: Path) -> Reply[Row]:
        from librarian.report.page import write_report

        return self._answer(write_report, file)

    def audit(self, *, limit: arg.Limit = 50) -> Reply[Row]:
        """Check that a recorded exchange is behind all text from a language model."""
        from librarian.features.llm.reports import audit

        return self._answer(audit, limit)

    def evaluate(self, commits: int | None, cases: Path | None) -> Reply[Row]:
        from librarian.features.evaluation import runs

        return self._answer(runs.evaluate, commits or runs.COMMITS, cases, self._reader.say)

    def evaluate_questions(self, file: Path) -> Reply[Row]:
        from librarian.features.evaluation.golden import score_questions

        return self._answer(score_questions, file)

    def evaluations(self, limit: int) -> Reply[Row]:
        from librarian.features.evaluation.runs import trend

        return self._answer(trend, limit)

    def docs_review(self) -> Reply[Row]:
        from librarian.features.doc_feedback.docs import review_docs

        return typed_reply(review_docs(self._reader))

    def library_add(self, propose: bool, scope: Sequence[str] = (), **fields: Any) -> Reply[Row]:
        """A path is from the current folder."""
        from librarian.features.library import commands
        from librarian.features.library.entries import Draft

        draft = Draft(scope=tuple(scope), **fields)
        return typed_reply(commands.propose(self._reader, draft) if propose else commands.add(self._reader, draft))

    def library_approve(self, proposal: Annotated[Entry, arg.About("Its id in `library list`.")]) -> Reply[Row]:
        """Add a proposed source, and read or fetch its text."""
        from librarian.features.library.commands import approve

        return typed_reply(approve(self._reader, proposal))

    def library_deprecate(self, entry: Entry) -> Reply[Row]:
        """Stop asking a source, whose entry stays. Given a proposal's id, decline it."""
        from librarian.features.library.commands import deprecate

        return typed_reply(deprecate(self._reader, entry))

    def library_fetch(self, entry: Entry) -> Reply[Row]:
        """Fetch an entry's URL, or allow its path outside the repository, on this machine."""
        from librarian.features.library.commands import fetch

        return typed_reply(fetch(self._reader, entry))

    def ask_outside_library(self, question: str) -> Reply[Row]:
        from librarian.features.library.ask import ask_outside

        return self._answer(ask_outside, question)
