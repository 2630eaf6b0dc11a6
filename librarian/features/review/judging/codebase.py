"""One version of the project's code, the head or the base, and one file of it as it is judged."""

import re
from collections.abc import Callable, Container, Iterable, Mapping
from difflib import get_close_matches
from functools import cache, cached_property
from typing import NamedTuple

from librarian.features.code.resolution.evaluation import Evaluator
from librarian.features.code.resolution.files import RepositoryFiles
from librarian.features.code.resolution.project import Listing, Project, Symbol, View
from librarian.features.review.changes.parsed import Parsed, plain_key
from librarian.features.review.changes.signatures import Shape, shape_of
from librarian.features.review.changes.tokens import Tokens, tokens
from librarian.features.review.judging.dialects import DIALECTS, Dialect
from librarian.languages.expressions import Expr
from librarian.languages.facts import Definition
from librarian.languages.usage import Usage, usage

MOST_NAMING = 200  # Files that are read to learn whether any of them supplies a name.
_LIKENESS = 0.6  # Difflib's own default.


class Fault(NamedTuple):
    rule: str
    line: int
    name: str
    holder: str  # What lacks the name, or the function that is called. The same in both versions.
    message: str
    is_sure: bool = True  # If not, it never blocks.
    doubt: str = ""  # Why it may be no fault. Then it counts only where the same line was sound before.


class Codebase:
    def __init__(
        self,
        paths: Iterable[str],
        listings: Mapping[str, Listing],
        file: Callable[[str], Parsed],
        text: Callable[[str], str],
        naming: Callable[[str], list[str]],
        is_unseen: Callable[[str], bool],
        generated: Container[str] = (),
    ) -> None:
        """`naming` gives the files of code that have a word. `is_unseen` says whether a build may write a path."""
        self.file, self.text, self.naming, self.is_unseen = cache(file), cache(text), cache(naming), cache(is_unseen)
        self.paths, self.generated = sorted(paths), generated
        self.files = RepositoryFiles(self.paths, self.text)
        self.project = Project(self.files, listings, lambda path: self.file(path).facts.declarations)
        self.usage: Callable[[str], Usage | None] = cache(
            lambda path: usage(self.file(path).source.language, self.text(path))
        )
        self.has_anywhere, self.is_unread = cache(self._has_anywhere), cache(self._is_unread)
        self._definitions = cache(lambda path: {one.key: one for one in self.file(path).facts.definitions})

    def dialect(self, path: str) -> Dialect:
        return DIALECTS.get(self.project.listings[path].folder) or Dialect(universal=None)

    def definition(self, symbol: Symbol) -> Definition | None:
        return self._definitions(symbol.path).get(symbol.declaration.key)

    def source(self, symbol: Symbol) -> str:
        found = self.definition(symbol)
        return "\n".join(self.file(symbol.path).source.lines[found.start_line - 1 : found.end_line]) if found else ""

    def header(self, symbol: Symbol) -> Tokens:
        """What is written before its name: decorators, annotations and modifiers."""
        if not (found := self.definition(symbol)):
            return ()
        source = self.file(symbol.path).source
        above = tokens("\n".join(source.lines[found.start_line - 1 : found.line - 1]), source.language)
        own = tokens(source.lines[found.line - 1], source.language)
        return above + own[: own.index(found.name) if found.name in own else 0]

    def is_decorated(self, symbol: Symbol) -> bool:
        plain = self.dialect(symbol.path).plain_decorators
        written = " ".join(self.header(symbol)) if plain is not None else ""
        return any(name not in (plain or ()) for name in re.findall(r"@ (?:\w+ \. )*(\w+)", written))

    def shape(self, symbol: Symbol) -> Shape:
        found, source = self.definition(symbol), self.file(symbol.path).source
        return shape_of(found, source.lines, source.language, False) if found else Shape((), None)

    def signature(self, symbol: Symbol) -> str:
        found = self.definition(symbol)
        return found.signature if found else symbol.declaration.name

    def _is_unread(self, name: str) -> bool:
        """Whether Rust's code defines the name where that is not read, as it is inside many macros."""
        written = re.compile(rf"\b(?:const|enum|fn|mod|static|struct|trait|type) {re.escape(name)}\b(?!;)")
        return any(
            len(written.findall(re.sub(r"//.*", "", self.text(path))))
            > sum(one.name == name for one in self.file(path).facts.definitions)
            for path in self.naming(name)[:MOST_NAMING]
        )

    def _has_anywhere(self, name: str, pattern: str, if_common: bool = True) -> bool:
        """Whether some file matches the pattern, in which NAME stands for the name. `if_common`: too many have it."""
        paths, wanted = self.naming(name), re.compile(pattern.replace("NAME", re.escape(name)))
        is_common = len(paths) > MOST_NAMING
        return (is_common and if_common) or any(wanted.search(self.text(path)) for path in paths[:MOST_NAMING])


class Judged:
    """One file."""

    def __init__(self, code: Codebase, path: str) -> None:
        self.code, self.path = code, path
        self.view = View(code.project, path)
        self.evaluator = Evaluator(self.view)
        self.language, self.dialect = self.view.folder, code.dialect(path)
        self.file = code.file(path)
        self.bare_names: set[Expr] = set()  # Each is judged once, where it is first used.

    @cached_property
    def is_untyped(self) -> bool:
        return self.file.source.language == "javascript"

    @cached_property
    def symbols(self) -> list[Symbol]:
        return list(self.code.project.symbols(self.path).values())


def title(symbol: Symbol) -> str:
    return plain_key(symbol.declaration.key) or symbol.path


def suggestion(name: str, known: Iterable[str]) -> str:
    by_letters = {one.lower(): one for one in sorted(set(known) - {name})}
    near = get_close_matches(name.lower(), by_letters, 1, _LIKENESS)
    near = near or [one for one in by_letters if len(one) > 3 and (one in name.lower() or name.lower() in one)]
    return f" Did you mean {by_letters[near[0]]}?" if near else ""
