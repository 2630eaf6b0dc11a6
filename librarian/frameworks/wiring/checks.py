"""Reads the bodies of guards and handlers: which paths a guard spares, and what a handler checks first."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from librarian.frameworks.wiring import branches as b
from librarian.frameworks.wiring.lookup import Entity, Placed
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.refusals import WAIVED, Refusals
from librarian.languages import catalog
from librarian.languages.facts import FUNCTION_KINDS, VARIABLE_KINDS
from librarian.languages.parsing import syntax_tree
from librarian.languages.patterns import anatomy
from librarian.languages.patterns.rules import patterns_of
from librarian.languages.syntax import line, text

_OPENING = 6  # Statements. Handlers often read their parameters and load a record before they check.
_IDENTITY = re.compile(
    r"auth|user|admin|staff|token|key|secret|session|permi|role|owner|member|access|allow|signature|polic|abilit"
    r"|log(?:ged)?_?in|signed|principal|scope|verif|(?<![a-z])(?:can|may)(?-i:[A-Z_?])",
    re.I,
)
# It answers 401 to a wrong password, but anyone may ask.
_SIGNS_IN = re.compile(
    r"(?<!b)log_?[io]n|sign[_-]?(?:in|up)|register|authenticate(?!d)|callback|oidc|(?:forgot|reset)[\w-]?pass", re.I
)
_LOGS_IN = re.compile(r"^_?(?:do|try|view|show|render)?_?(?:log_?in|sign_?in)(?!_?required)|password", re.I)
# After a write that succeeds, a redirect to the login is the next step of a flow.
_WRITES = re.compile(r"(?:[^ (]*[.>])?(?:save|update|create|destroy)!?(?:\(|$)")
_AUTHORIZES = re.compile(r"(?<!un)auth(?:orize|enticate)", re.I)
_READS_PATH = re.compile(
    r"\b(?:req|request|r|c|ctx|event|context|url|nextUrl)(?:\(\))?(?:\.|->)(?:\w+(?:\(\))?\.)?"
    r"(?:get)?(?:path|pathname|path_?info|full_?path|original_?url|request_?uri|servlet_?path|endpoint)\b|\bpathname\b",
    re.I,
)
_PATH = re.compile(r"\^?(/[\w./*-]*)")
_HAS_KEY = re.compile(r"""["'][^"']*["'] (?:not )?in """)  # A step of a flow that was skipped, not who asks.
_LEAVES = re.compile(r"\b(?:return|next|continue)\b", re.I)


class Lines(NamedTuple):
    path: str
    line: int
    end_line: int


class PathTest(NamedTuple):
    paths: tuple[str, ...]  # Empty where they could not be read.
    spares: bool  # Otherwise the guard is for these alone.

    def has(self, url: str) -> bool | None:
        """A path is taken for a prefix too, but for `/`. None if it fits only where a mount has cut the URL's start."""
        whole = re.sub(r"^/\$\{[^{}]*\}(?=/)", "", url)
        starts = [one.rstrip("*") for one in self.paths if one != "/"]
        if whole in self.paths or f"{whole}/".startswith(tuple(starts)):
            return True
        return None if any(f"{one.rstrip('/')}/" in f"{whole}/" for one in starts) else False


class Checks:
    def __init__(self, project: Project, refusals: Refusals) -> None:
        self._project, self._lookup, self._refusals = project, project.lookup, refusals
        self._tree = cache(self._parse)
        self.path_tests = cache(self._path_tests)
        self.at_top = cache(self._at_top)

    def _parse(self, path: str) -> Node | None:
        language = self._lookup.language(path)
        text = self._project.texts([path]).get(path) if language and catalog.family(language) else None
        return syntax_tree(language, text) if language and text is not None else None

    def refusing(self, place: Placed) -> dict[int, str]:
        """The lines that refuse, each with the function that it calls to do so, if any."""
        found = dict(self._refusals.calls_in(place.path)) | dict.fromkeys(self._refusals.lines.get(place.path, ()), "")
        return {number: found[number] for number in sorted(found) if place.line <= number <= place.end_line}

    def _at_top(self, handler: Lines, name: str) -> list[str | Entity]:
        """The names of the checks with which a handler opens, and the functions to which it hands the request over."""
        refusing = self.refusing(handler)
        root = self._tree(handler.path) if refusing and not _SIGNS_IN.search(name) else None
        statements = b.opening_statements(root, handler.line, handler.end_line, _OPENING) if root else []
        names: list[str | Entity] = []
        for previous, statement in zip([None, *statements], statements, strict=False):
            inside = (one for one in refusing.items() if line(statement) <= one[0] <= b.last_line(statement))
            found = (self._check(handler.path, statement, previous, *one) for one in inside)
            names.append(next(filter(None, found), ""))
        return list(dict.fromkeys(filter(None, names)))

    def _check(self, path: str, statement: Node, previous: Node | None, number: int, target: str) -> str | Entity:
        if WAIVED.search(text(statement)[:2000]):
            return ""
        around = [one for one in b.within(statement, 0, number) if b.last_line(one) >= number]
        found = next(filter(None, map(b.branch, around)), None)
        if target:
            name = re.split(r"::|\.", target)[-1].partition("#")[0]
            if _LOGS_IN.search(name) or _WRITES.match(name):
                return ""
            if _IDENTITY.search(name):
                return name
            # One that is called only in some case, or for each item, does the work and is no check of the request.
            is_always = not (found and number > b.last_line(found.test)) and not self._has_loop(path, around)
            if not is_always or self._refusals.distance(target) != 0:
                return ""
            return (self._lookup.entity(target) or "") if b.is_return(statement) else name
        if not found:
            return call if _AUTHORIZES.search(call := b.first_call(statement)) else ""
        if _WRITES.match(anatomy.code(anatomy.bare(found.test))):
            return ""
        given = found.whole.child_by_field_name("initializer") or previous
        names = [b.first_call(found.test), anatomy.code(anatomy.bare(found.test)), b.first_call(given) if given else ""]
        return next((one for one in names if _IDENTITY.search(one) and not _HAS_KEY.match(one)), "")

    def _has_loop(self, path: str, nodes: list[Node]) -> bool:
        patterns = patterns_of(catalog.family(self._lookup.language(path) or "") or "")
        return bool(patterns and any(one.type in patterns.loops for one in nodes))

    def _path_tests(self, guard: Lines) -> list[PathTest]:
        """The conditions in a guard that ask for the request's path, up to its last refusal."""
        refusing = self.refusing(guard)
        root = self._tree(guard.path) if refusing else None
        if root is None:
            return []
        found: list[PathTest] = []
        reads_path = any(_READS_PATH.search(one) for one in self._text(guard))
        for one in filter(None, map(b.branch, b.within(root, guard.line, max(refusing)))):
            body = one.whole.child_by_field_name("consequence") or one.whole
            refuses = any(line(body) <= number <= b.last_line(body) for number in refusing)
            if refuses or _LEAVES.search(text(body)[:2000]):
                tests = list(self._tested(guard.path, one, refuses, reads_path))
                found += tests or ([PathTest((), True)] if _READS_PATH.search(text(one.test)[:2000]) else [])
        return found

    def _tested(self, path: str, found: b.Branch, refuses: bool, reads_path: bool) -> Iterator[PathTest]:
        used = {
            use.name: use.target for use in self._lookup.uses_in(Lines(path, line(found.test), b.last_line(found.test)))
        }
        for node in b.within(found.test):
            paths = _paths([node]) if reads_path else []
            if not node.named_child_count and (entity := self._lookup.entity(used.get(text(node), ""))):
                paths = self._paths_of(entity, reads_path, 0)
            if paths:
                yield PathTest(tuple(paths), refuses == b.is_negated(node, found))

    def _paths_of(self, entity: Entity, reads_path: bool, depth: int) -> list[str]:
        """Those in a list of public paths, or in a function that says whether a path is one."""
        is_small = entity.kind in FUNCTION_KINDS | VARIABLE_KINDS and self._refusals.distance(entity.id) is None
        root = self._tree(entity.path) if is_small and depth < 3 else None
        if root is None or not (reads_path or any(map(_READS_PATH.search, self._text(entity)))):
            return []
        used = (self._lookup.entity(use.target) for use in self._lookup.uses_by(entity.id))
        inner = [path for one in used if one for path in self._paths_of(one, True, depth + 1)]
        return _paths(list(b.within(root, entity.line, entity.end_line))) + inner

    def _text(self, place: Placed) -> list[str]:
        root = self._tree(place.path)
        first = line(root) if root else 1
        return text(root).split("\n")[max(0, place.line - first) : place.end_line - first + 1]


def _paths(nodes: list[Node]) -> list[str]:
    return [found[1] for one in nodes if anatomy.is_string(one) and (found := _PATH.match(anatomy.template(one)))]
