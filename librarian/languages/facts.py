"""The types of the facts extracted from one file. None depends on the file's path or on any other file."""

import pickle
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, NamedTuple

from librarian.languages.expressions import UNKNOWN, Expr

FUNCTION_KINDS = frozenset({"function", "method", "constructor", "macro"})
TYPE_KINDS = frozenset({"class", "interface", "struct", "trait", "module", "enum", "type"})
VARIABLE_KINDS = frozenset({"variable", "constant", "field"})
NAMESPACE_KINDS = frozenset({"namespace"})
WILDCARD = "*"
# The modifier of a function that is called like a method of its first parameter, but belongs to no such type.
EXTENDING = "extending"


class Definition(NamedTuple):
    key: str  # The qualified name, unique in the file: a repeat ends in `#2`.
    name: str
    kind: str
    parent: str | None
    line: int  # Of the name.
    start_line: int  # With decorators and the doc comment.
    end_line: int
    signature: str
    doc: str
    visibility: str
    complexity: int  # Cyclomatic, for functions; 0 for the rest.
    nesting: int = 0  # Of branches and loops.
    body_digest: str | None = None  # The same for copies of a function. None if it is too small to count as one.


class Import(NamedTuple):
    module: str
    name: str | None  # None for the module itself, `*` for all that it exports.
    alias: str | None  # The name that it is bound to or exported as, if any.
    line: int
    exported: bool = False  # Passed on to the importers of this file, and not bound in it.
    bound_module: str | None = None  # What `alias` stands for, if not `module`: `import a.b` binds `a`.


class Problem(NamedTuple):
    line: int
    description: str


# The only problem of a file that is past the bound of `work.py`. Files in `sql/` know it by these words.
TOO_COMPLEX = Problem(1, "too complex to parse")


class Declaration(NamedTuple):
    """What other files can learn of a name. It has no line, so moving code changes nothing that depends on it.

    Besides the kinds of definitions there are `import`, `export` and `extension` (an `impl Trait for Type`).
    """

    key: str
    name: str
    kind: str
    parent: str | None
    modifiers: tuple[str, ...] = ()
    value: Expr = UNKNOWN  # What a variable holds, a function returns, or an alias stands for.
    parameters: tuple[Expr, ...] = ()
    required: int = 0  # How many of the parameters a call must give.
    bases: tuple[Expr, ...] = ()
    type_parameters: tuple[str, ...] = ()
    receiver: Expr | None = None  # The type that a member belongs to, when it is written outside that type.
    methods: tuple[str, ...] = ()  # The names of an interface's, or the keys of an extension's.
    expands: tuple[Expr, ...] = ()  # What a macro's body calls.


@dataclass(frozen=True)
class Declarations:
    package: str = ""
    entries: tuple[Declaration, ...] = ()
    digest: str = ""


class Site(NamedTuple):
    """All the uses of one expression by one definition."""

    kind: str  # call, value, type or export
    owner: str | None  # None at the top level.
    name: str
    expr: Expr
    lines: tuple[int, ...]


class PatternMatch(NamedTuple):
    """A match of a pattern. It becomes a row of the table `sites`, whose schema describes the fields."""

    line: int
    end_line: int
    owner: str | None
    kind: str
    category: str
    operation: str
    name: str
    code: str
    in_loop: bool
    parts: dict[str, list[str]]


@dataclass(frozen=True)
class FileFacts:
    """Six steps read each file's facts, and each wants only a part. So a part is unpickled when it is first used."""

    definitions: tuple[Definition, ...] = field(default_factory=tuple)
    imports: tuple[Import, ...] = field(default_factory=tuple)
    doc: str = field(default_factory=str)
    problems: tuple[Problem, ...] = field(default_factory=tuple)
    declarations: Declarations = field(default_factory=Declarations)
    packed_sites: bytes = field(default_factory=lambda: pickle.dumps(()))  # Most of the bulk.
    pattern_matches: tuple[PatternMatch, ...] = field(default_factory=tuple)

    def __getstate__(self) -> dict[str, object]:
        if "_pickled" in vars(self):
            return {"_pickled": vars(self)["_pickled"]}
        parts = {each.name: getattr(self, each.name) for each in fields(self)}
        return {"_pickled": {name: pickle.dumps(part, pickle.HIGHEST_PROTOCOL) for name, part in parts.items()}}

    if not TYPE_CHECKING:  # It would make any name pass as a field.

        def __getattr__(self, name):
            if name not in vars(self).get("_pickled", ()):
                raise AttributeError(name)
            return vars(self).setdefault(name, pickle.loads(self._pickled[name]))

    @property
    def sites(self) -> tuple[Site, ...]:
        return tuple(map(Site._make, pickle.loads(self.packed_sites)))

    def with_sites(self, sites: Iterable[tuple[object, ...]]) -> "FileFacts":
        return replace(self, packed_sites=pickle.dumps(list(map(tuple, sites)), pickle.HIGHEST_PROTOCOL))
