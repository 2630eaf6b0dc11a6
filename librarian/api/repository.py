"""A repository to ask. Each method is the command of its name, and gives the same reply."""

import functools
import logging
import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, ParamSpec, TypeVar

from pydantic import Field, ValidationError, validate_call

from librarian.api import replies as typed
from librarian.api.replies import Reply
from librarian.errors import BadInput
from librarian.features.ask import ask
from librarian.features.ask import explain as ask_explain
from librarian.features.code import calls, references
from librarian.features.context import context, overview
from librarian.features.doc_feedback import docs
from librarian.features.feedback import feedback
from librarian.features.history import history, owners
from librarian.features.impact import impact
from librarian.features.library import commands, listing
from librarian.features.library.ask import ask_library
from librarian.features.library.entries import Draft
from librarian.features.maps import maps
from librarian.features.methods import filling
from librarian.features.notes import commands as note_commands
from librarian.features.notes import listing as notes
from librarian.features.reports import ingest
from librarian.features.review import gate, reach, reviewers, testing
from librarian.features.review.changes.revisions import Wanted
from librarian.features.review.comparison import Comparison
from librarian.features.review.opening import open_comparison
from librarian.features.search import answer, matches
from librarian.features.show import show
from librarian.features.tables import frames, user_sql
from librarian.features.test_selection import answer as selection
from librarian.model import reply as model
from librarian.model.entity import Role
from librarian.repositories import checkouts, status
from librarian.repositories.opening import Reader, find_or_register
from librarian.repositories.reading import Reading
from librarian.store import registry
from librarian.store.home import Home
from librarian.store.snapshots import current_manifest

if TYPE_CHECKING:
    import pandas

P = ParamSpec("P")
T = TypeVar("T")
Row = dict[str, Any]
Place = str | os.PathLike[str]
Count = Annotated[int, Field(ge=1, le=10_000_000)]
Level = Annotated[int, Field(ge=0, le=3)]
By = Literal["entity", "file"]
Roles = Literal["source", "test", "docs", "config", "generated", "vendored"]

_LOG = logging.getLogger("librarian")


def open(repo: Place | None = None, *, refresh: bool = False, home: Place | None = None) -> "Repository":
    """A registered repository, by name or path: by default, the one that holds the current folder.

    With `refresh`, it is registered and indexed if need be, and catches up with changes before each answer.
    """
    wanted, found = None if repo is None else os.fspath(repo), _home(home)
    repository = find_or_register(found, wanted, _LOG.info) if refresh else checkouts.find(found, wanted, _LOG.info)
    return Repository(Reader(repository, _LOG.info), refresh)


def repositories(*, home: Place | None = None) -> list[str]:
    """The names of the registered repositories."""
    return list(registry.registered(_home(home)))


def _home(path: Place | None) -> Home:
    return Home.from_environment() if path is None else Home(Path(path).expanduser().resolve())


def _checked(method: Callable[P, T]) -> Callable[P, T]:
    """A wrong argument is bad input, as it is on the command line."""
    validated = functools.cache(lambda: validate_call(method))

    @functools.wraps(method)
    def call(*arguments: P.args, **options: P.kwargs) -> T:
        try:
            return validated()(*arguments, **options)
        except ValidationError as error:
            if method.__name__ not in error.title:
                raise
            first = error.errors()[0]
            raise BadInput(f"{method.__name__}: argument {first['loc'][0]} is wrong. {first['msg']}") from None

    return call


def _typed(reply: model.Reply) -> Reply[Any]:
    document = reply.to_json()
    return Reply(
        **{each.name: document.pop(each.name) for each in fields(Reply) if each.name != "extra"}, extra=document
    )


def _listed(targets: str | Sequence[str]) -> list[str]:
    if not targets:
        raise BadInput("Give at least one target")
    return [targets] if isinstance(targets, str) else list(targets)


class Repository:
    """Made by `open`. It keeps the index open between calls, and threads may share it."""

    def __init__(self, reader: Reader, refresh: bool) -> None:
        self._reader, self._is_kept_fresh = reader, refresh

    def __enter__(self) -> "Repository":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<librarian.api.Repository {self.name} at {self.root}>"

    @property
    def name(self) -> str:
        return self._reader.repository.name

    @property
    def root(self) -> Path:
        return self._reader.repository.root

    def close(self) -> None:
        """Lets go of the snapshot, so that the next build can delete it."""
        self._reader.close()

    def refresh(self) -> None:
        """Catches up with edits and commits. It never calls a language model."""
        checkouts.fetch(self._reader.repository)
        self._reader.catch_up()

    @_checked
    def status(self, *, limit: Count = 50) -> Reply[Row]:
        return self._answer(status.status, limit)

    @_checked
    def search(
        self,
        query: str,
        *,
        by: By = "entity",
        role: Roles | None = None,
        language: str | None = None,
        path: str | None = None,
        explain: bool = False,
        rerank: bool = False,
        limit: Count = 10,
    ) -> Reply[typed.Hit]:
        filters = matches.Filters(Role(role) if role else None, language, path)
        return self._answer(answer.search, query, by, filters, limit, explain, rerank)

    @_checked
    def show(
        self, target: str, *, path: str | None = None, limit: Count = 200, facts: bool = True
    ) -> Reply[typed.Shown]:
        """Without `facts`, it is quicker, and `domains` holds only notes."""
        return self._answer(show.show, target, path, limit, facts)

    @_checked
    def callers(
        self, target: str, *, depth: Count = 1, path: str | None = None, limit: Count = 50
    ) -> Reply[typed.Call]:
        return self._answer(calls.callers, target, path, depth, limit)

    @_checked
    def callees(
        self, target: str, *, depth: Count = 1, path: str | None = None, limit: Count = 50
    ) -> Reply[typed.Call]:
        return self._answer(calls.callees, target, path, depth, limit)

    @_checked
    def references(self, target: str, *, path: str | None = None, limit: Count = 100) -> Reply[typed.Reference]:
        return self._answer(references.references, target, path, limit)

    @_checked
    def history(self, target: str, *, path: str | None = None, limit: Count = 20) -> Reply[typed.Change]:
        return self._answer(history.history, target, path, limit)

    @_checked
    def owners(self, target: str, *, path: str | None = None) -> Reply[typed.Ownership]:
        return self._answer(owners.owners, target, path)

    @_checked
    def impact(
        self, targets: str | Sequence[str], *, by: By = "file", path: str | None = None, limit: Count = 20
    ) -> Reply[typed.Impact]:
        return self._answer(impact.impact, _listed(targets), by, path, limit)

    @_checked
    def tests(
        self, targets: str | Sequence[str], *, path: str | None = None, limit: Count = 20
    ) -> Reply[typed.SelectedTest]:
        """`impact --tests`."""
        with self._reading() as reading:
            selected = selection.select_for_targets(reading, _listed(targets), path)
            return _typed(selection.selection_reply(reading, selected, limit))

    @_checked
    def check(
        self, targets: str | Sequence[str], *, path: str | None = None, limit: Count = 20
    ) -> Reply[typed.Finding]:
        with self._reader.reading(fresh=True) as reading:
            return _typed(gate.check_targets(reading, _listed(targets), path, limit))

    @_checked
    def diff_impact(
        self, rev: str | None = None, *, staged: bool = False, by: By = "file", limit: Count = 20
    ) -> Reply[typed.Impact]:
        """`impact --diff`."""
        return self._review(rev, staged, lambda comparison: reach.impact_of_change(comparison, by, limit))

    @_checked
    def diff_tests(
        self, rev: str | None = None, *, staged: bool = False, limit: Count = 20
    ) -> Reply[typed.SelectedTest]:
        """`impact --diff --tests`."""
        return self._review(rev, staged, lambda comparison: testing.tests_of_change(comparison, limit))

    @_checked
    def diff_owners(self, rev: str | None = None, *, staged: bool = False, limit: Count = 100) -> Reply[typed.Reviewer]:
        """`owners --diff`."""
        return self._review(rev, staged, lambda comparison: reviewers.owners_of_change(comparison, limit))

    @_checked
    def diff_check(self, rev: str | None = None, *, staged: bool = False, limit: Count = 20) -> Reply[typed.Finding]:
        """`check --diff`."""
        return self._review(rev, staged, lambda comparison: gate.check_change(comparison, limit))

    @_checked
    def overview(
        self, target: str | None = None, *, level: Level | None = None, path: str | None = None, limit: Count = 50
    ) -> Reply[typed.Passage]:
        return self._answer(overview.overview, target, level, path, limit)

    @_checked
    def context(
        self,
        query: str,
        *,
        budget: Count = 8000,
        level: Level = 3,
        strategy: Literal["balanced", "breadth", "depth"] = "balanced",
    ) -> Reply[typed.Passage]:
        return self._answer(context.context, query, budget, level, strategy)

    @_checked
    def ask(self, question: str, *, limit: Count = 3) -> Reply[typed.Statement]:
        return self._answer(ask.ask, question, limit)

    @_checked
    def explain(self, target: str, *, path: str | None = None, limit: Count = 3) -> Reply[typed.Statement]:
        return _typed(ask_explain.explain_and_record(self._reader, target, path, limit))

    def methods(self) -> Reply[Row]:
        """`method` with no name."""
        return self._answer(filling.list_packs)

    @_checked
    def method(
        self, name: str, target: str | None = None, *, path: str | None = None, limit: Count = 3
    ) -> Reply[typed.Statement]:
        return self._answer(filling.method, name, target, path, limit)

    def maps(self) -> Reply[typed.MapInfo]:
        """`map` with no name."""
        return self._answer(maps.list_maps, None)

    @_checked
    def map(self, name: str, target: str | None = None, *, limit: Count = 50) -> Reply[Row]:
        return self._answer(maps.read_map, name, target, limit)

    @_checked
    def sql(self, query: str, *, limit: Count = 1000) -> Reply[Row]:
        with self._reading(query) as reading:
            return _typed(user_sql.run_sql(reading, query, limit))

    def frame(self, table: str) -> "pandas.DataFrame":
        """A whole map or table. `attrs` has the reply's `commit`, `defeaters` and `gaps`."""
        with self._reading(table) as reading:
            return frames.table_frame(reading, table)

    def sql_frame(self, query: str, /, **values: Any) -> "pandas.DataFrame":
        """One SELECT, in this process and with no limit. `values` are bound to its `$names`."""
        with self._reading(query) as reading:
            return frames.query_frame(reading, query, values)

    @_checked
    def note(self, target: str, text: str, *, cite: Sequence[str] = (), path: str | None = None) -> Reply[Row]:
        if self._is_kept_fresh and not current_manifest(self._reader.repository):
            self._reader.catch_up()
        return _typed(note_commands.note(self._reader, target, text, list(cite), path))

    @_checked
    def notes(self, target: str | None = None, *, path: str | None = None, limit: Count = 100) -> Reply[typed.Note]:
        """`notes list`."""
        with self._reader.reading(fresh=True) as reading:
            return _typed(notes.list_notes(reading, target, path, limit))

    @_checked
    def notes_remove(self, id: str) -> Reply[Row]:
        return _typed(note_commands.remove_note(self._reader, id))

    def notes_export(self, out: Place) -> Reply[Row]:
        return _typed(note_commands.export_notes(self._reader, Path(out)))

    def notes_import(self, file: Place) -> Reply[Row]:
        return _typed(note_commands.import_notes(self._reader, Path(file)))

    @_checked
    def feedback(
        self,
        id: str,
        *,
        rating: Annotated[int, Field(ge=1, le=5)] | None = None,
        correction: str | None = None,
        outcome: Literal["success", "failure"] | None = None,
    ) -> Reply[Row]:
        return _typed(feedback.feedback(self._reader, id, rating, correction, outcome))

    def ingest(self, *files: Place, commit: str | None = None) -> Reply[Row]:
        return _typed(ingest.ingest(self._reader, [Path(file) for file in files], commit))

    def docs(self) -> Reply[typed.Document]:
        """It reads the review's file, and never calls a language model."""
        with self._reader.reading(fresh=True) as reading:
            return _typed(docs.docs(reading))

    def library(self) -> Reply[Row]:
        """`library list`."""
        return self._answer(listing.list_library)

    @_checked
    def library_ask(self, question: str, *, fallback: bool = False, limit: Count = 3) -> Reply[typed.Statement]:
        return self._answer(ask_library, question, limit, fallback)

    @_checked
    def library_propose(
        self,
        title: str,
        location: str | Path | None = None,
        *,
        author: str | None = None,
        isbn: str | None = None,
        type: Literal["book", "article", "reference", "other"] | None = None,
        scope: Sequence[str] = (),
        priority: int | None = None,
        read_id: str | None = None,
        evidence_tier: str | None = None,
        notes: str | None = None,
    ) -> Reply[Row]:
        """`library add --propose`. Only a person's command approves it. A path is from the repository's root."""
        place = str(location) if location else None
        draft = Draft(title, place, author, isbn, type, tuple(scope), read_id, priority, evidence_tier, notes)
        return _typed(commands.propose(self._reader, draft, self.root))

    def _reading(self, query: str = "") -> AbstractContextManager[Reading]:
        return self._reader.reading(self._is_kept_fresh, query)

    def _answer(self, query: Callable[..., model.Reply], *arguments: object) -> Reply[Any]:
        with self._reading() as reading:
            return _typed(query(reading, *arguments))

    def _review(self, rev: str | None, staged: bool, query: Callable[[Comparison], model.Reply]) -> Reply[Any]:
        repository = self._reader.repository
        with open_comparison(repository.home, repository.name, Wanted(rev, staged), self._reader.say) as comparison:
            return _typed(query(comparison))
