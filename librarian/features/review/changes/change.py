"""A diff read from git: its base and head, changed files, authors, and the settings used to judge it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from librarian.digest import digest
from librarian.engine.observation import Observation
from librarian.errors import BadInput
from librarian.features.review.changes.files import FileChange, Text, changed_files, read_texts
from librarian.features.review.changes.revisions import Span, Wanted, span_of
from librarian.features.review.changes.versions import Listing, Versions
from librarian.settings import PROJECT_FILE, ProjectSettings, parse_project_settings
from librarian.sources import git
from librarian.sources.codeowners import PLACES
from librarian.sources.tree import IGNORE_FILE

RULE_FILES = (PROJECT_FILE, *PLACES)  # Taken from the base, so that a change cannot loosen what it is judged by.
GOVERNING_FILES = (*RULE_FILES, IGNORE_FILE)
_ADDRESS = re.compile(r"<([^<>\n]+)>")


@dataclass(frozen=True)
class Change:
    versions: Versions
    span: Span
    base: Listing
    head: Listing

    @classmethod
    def read(cls, observed: Observation, wanted: Wanted) -> "Change":
        span = span_of(observed.repository.root, observed.refs, wanted)
        assert observed.location
        versions = Versions(observed.location, observed.tree, observed.repository.home.settings.limits.file_bytes)
        if span.is_committed:
            head = versions.committed(span.tip)
        else:
            head = versions.staged() if span.is_staged else versions.working
        return cls(versions, span, versions.committed(span.base), head)

    @cached_property
    def files(self) -> list[FileChange]:
        return changed_files(self.versions, self.base, self.head)

    @property
    def state(self) -> str:
        return digest(self.span.base, [(one.path, self.head.get(one.path)) for one in self.files])

    @cached_property
    def rules_problem(self) -> str | None:
        """Why the base's librarian.toml cannot be used. The head's stands in, or no change could ever mend it."""
        try:
            self._settings(self.base)
        except BadInput as error:
            return str(error)
        return None

    @cached_property
    def settings(self) -> ProjectSettings:
        self._settings(self.head)  # A change that breaks the file is refused now, and not once it is the base.
        return self._settings(self._rules)

    @cached_property
    def code_owners(self) -> Text | None:
        place = next((place for place in PLACES if place in self._rules), None)
        return read_texts(self.versions, {place: self._rules[place]})[place] if place else None

    def under_rules(self, listing: Listing) -> Listing:
        return {path: blob for path, blob in listing.items() if path not in RULE_FILES} | self._rules

    @cached_property
    def authors(self) -> list[str]:
        """Addresses in lower case: of its commits' authors and co-authors, and the user's for what is uncommitted."""
        return sorted({address.lower() for text in self._credits() for address in _ADDRESS.findall(text)})

    def _credits(self) -> Iterator[str]:
        root, span = self.versions.location.root, self.span
        if span.base and span.base != span.tip:
            shown = "--format=<%ae> <%aE> %(trailers:key=Co-authored-by,valueonly)"
            yield git.run(root, "rev-list", "--no-merges", shown, f"{span.base}..{span.tip}").decode(errors="replace")
        if not span.is_committed and self.head != self.versions.committed(span.tip):
            with suppress(git.GitError):  # Nobody has told git who they are, as in CI.
                yield git.run(root, "var", "GIT_AUTHOR_IDENT").decode(errors="replace")

    @cached_property
    def _rules(self) -> Listing:
        rules = {path: self.base[path] for path in RULE_FILES if path in self.base}
        if self.rules_problem:
            del rules[PROJECT_FILE]
            rules |= {PROJECT_FILE: self.head[PROJECT_FILE]} if PROJECT_FILE in self.head else {}
        return rules

    def _settings(self, listing: Listing) -> ProjectSettings:
        data = next(self.versions.read([(PROJECT_FILE, listing[PROJECT_FILE])])) if PROJECT_FILE in listing else b""
        if isinstance(data, str):
            raise BadInput(f"{PROJECT_FILE} cannot be read: {data}")
        return parse_project_settings(data)
