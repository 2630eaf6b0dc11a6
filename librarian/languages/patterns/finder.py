"""Matches a language's patterns against a file's outline."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from itertools import takewhile

from tree_sitter import Node, Query

from librarian.languages.events import Settings, pattern_settings
from librarian.languages.facts import FUNCTION_KINDS, PatternMatch
from librarian.languages.outline import Outline
from librarian.languages.parsing import Parsed
from librarian.languages.patterns import anatomy, failures
from librarian.languages.patterns.origins import Origins
from librarian.languages.patterns.rules import Patterns, Rule, patterns_of
from librarian.languages.patterns.uses import Selected, Use
from librarian.languages.relatives import ancestors, of_type
from librarian.languages.roles import Captures
from librarian.languages.scopes import Draft
from librarian.languages.syntax import line, parts, text

_LONGEST_WORD = 60  # Bytes. No pattern names anything longer.
_CONTRACT = ("assert", "guard", "raise")
_LOOP_INPUTS = ("right", "value", "initializer", "init")  # Fields of a loop that run once.


def pattern_matches(folder: str, outline: Outline, parsed: Parsed) -> tuple[PatternMatch, ...]:
    patterns = patterns_of(folder)
    return _Finder(patterns, outline, parsed).find() if patterns else ()


Parts = Mapping[str, Selected]
Watcher = Callable[[PatternMatch, Node, Parts], None]


def watch_matches(folder: str, outline: Outline, parsed: Parsed, watcher: Watcher) -> None:
    """Shows `watcher` each match, with its node and the nodes of its parts."""
    if patterns := patterns_of(folder):
        _Finder(patterns, outline, parsed, watcher).find()


class _Finder:
    def __init__(self, patterns: Patterns, outline: Outline, parsed: Parsed, watcher: Watcher | None = None) -> None:
        self._watcher = watcher
        self.patterns, self.outline, self.parsed = patterns, outline, parsed
        self.origins = Origins(outline)
        self.modules = "\n".join(f"{entry.module}.{entry.name or ''}" for entry, _ in outline.imports)
        self._imported: dict[Rule, bool] = {}

    def find(self) -> tuple[PatternMatch, ...]:
        found = [*self._by_name(), *self._by_shape()]
        return tuple(sorted(found, key=lambda one: one.line))

    def _by_name(self) -> Iterator[PatternMatch]:
        source = self.outline.source
        named = (entry for entry, _ in self.outline.imports if entry.name not in ("default", "="))
        renamed = {entry.alias.encode(): entry.name.encode() for entry in named if entry.alias and entry.name}
        by_spelling: dict[bytes, tuple[Rule, ...]] = {}
        for end, site in self.outline.sites.items():
            start = site[2].start_byte
            written = source[start if end - start < _LONGEST_WORD else end - _LONGEST_WORD : end]
            rules = by_spelling.get(written)
            if rules is None:
                word = written.rpartition(b".")[2].rpartition(b":")[2].strip()  # A line may end with the dot.
                rules = by_spelling[written] = tuple(filter(self._is_imported, self._rules(renamed.get(word, word))))
            if rules:
                kind, node, _, scope = site
                is_call = kind == "call"
                if is_call or any(rule.use == "value" for rule in rules):
                    is_decorator = is_call and node.parent and node.parent.type == "decorator"
                    decorated = self._decorated(node) if is_decorator else None
                    yield from self._apply(rules, Use(self.origins, node, scope, is_call, decorated))

    def _rules(self, word: bytes) -> tuple[Rule, ...]:
        known = self.patterns.by_word.get(word)
        return self.patterns.learn(word) if known is None else known

    def _is_imported(self, rule: Rule) -> bool:
        if rule not in self._imported:
            self._imported[rule] = not rule.imports or bool(rule.imports.search(self.modules))
        return self._imported[rule]

    def _annotated(self, node: Node, name: Node) -> Iterator[PatternMatch]:
        """An annotation is not a call to the engine, so `patterns.scm` points it out."""
        if rules := tuple(filter(self._is_imported, self._rules(text(name).rpartition(".")[2].encode()))):
            yield from self._apply(rules, Use(self.origins, node, self.outline.file, True, self._decorated(node), name))

    def _apply(self, rules: tuple[Rule, ...], use: Use) -> Iterator[PatternMatch]:
        kinds: set[str] = set()
        for rule in rules:
            if rule.kind not in kinds and rule.not_also not in kinds and use.fits(rule):
                kinds.add(rule.kind)
                yield from self._matches_of(rule, use)

    def _matches_of(self, rule: Rule, use: Use) -> Iterator[PatternMatch]:
        found = {part: use.values(selectors) for part, selectors in rule.parts.items()}
        if rule.kind == "io" and "subject" in found:
            found["subject"] = use.subjects(rule.parts["subject"])
        if use.decorated:
            found["decorates"] = [use.decorated.kind]
        operation = use.word.lower() if rule.operation == "@word" else rule.operation
        if rule.kind == "setting" and use.is_assigned():
            operation = "override"
        for index, name in enumerate(found.pop("name", []) or [""]):
            matched = self._match(use.node, rule.kind, rule.category, operation, name, found, use.decorated)
            # In a chain of calls, the place is that of the name, which is also where its references are.
            matched = matched._replace(line=line(use.name), code=self._code_of(use))
            if self._watcher:
                nodes = {part: use.select(selectors) for part, selectors in rule.parts.items()}
                self._watcher(matched, use.node, nodes | {"name": nodes.get("name", [])[index : index + 1]})
            yield matched

    def _code_of(self, use: Use) -> str:
        if use.holder and line(use.name) > line(use.node):
            return f".{use.word}{anatomy.code(anatomy.argument_list(use.node))}"
        outer = None if use.is_call else use.node.parent
        return anatomy.code(outer if outer and outer.start_byte == use.node.start_byte else use.node)

    def _by_shape(self) -> Iterator[PatternMatch]:
        seen = set()
        for captures, given in _shaped(self.parsed):
            node = captures["site"][0]
            kind = given["site"] or ""
            if kind == "annotation":
                yield from self._annotated(node, captures["word"][0])
                continue
            if (kind, node.id) in seen or (kind in _CONTRACT and self._promises_nothing(node)):
                continue
            seen.add((kind, node.id))
            found = {name: list(map(anatomy.template, nodes)) for name, nodes in _captured_parts(captures).items()}
            for body in captures.get("fields", ()):
                found["fields"] = [text(name) for one in parts(body) if (name := one.child_by_field_name("name"))]
            label = found.pop("name", None) or [anatomy.code(one) for one in captures.get("label", ())]
            category, operation = given.get("category") or "", given.get("operation") or ""
            title: str | None = "".join(label[:1])
            if kind == "handler":
                category = "explained" if failures.is_explained(node, captures) else ""
                operation = failures.handling(captures)
            elif kind == "guard":
                owner = self._owner(node)
                title = failures.refusal(node, title or "", self._ancestors(node, owner.node if owner else None))
            if title is not None:
                matched = self._match(node, kind, category, operation, title, found)
                if self._watcher:
                    self._watcher(matched, node, _captured_parts(captures))
                yield matched

    def _promises_nothing(self, node: Node) -> bool:
        """A test's assertions, of which there are very many, and an error that Go returns from a closure."""
        owner = self._owner(node)
        if owner and owner.key.startswith(("test", "Test")):
            return True
        return any(outer.type == "func_literal" for outer in self._ancestors(node, owner.node if owner else None))

    def _ancestors(self, node: Node, stop: Node | None = None) -> list[Node]:
        return list(takewhile(lambda outer: outer != stop, ancestors(node, self.parsed.root)))

    def _match(
        self,
        node: Node,
        kind: str,
        category: str,
        operation: str,
        name: str,
        found: dict[str, list[str]],
        decorated: Draft | None = None,
    ) -> PatternMatch:
        owner = decorated or self._owner(node)
        return PatternMatch(
            line(node),
            node.end_point[0] + 1,
            owner.key if owner else None,
            kind,
            category,
            operation,
            name,
            anatomy.code(node),
            kind in ("io", "client", "log", "setting") and self._is_in_a_loop(node, owner),
            {part: values for part, values in found.items() if values},
        )

    @cached_property
    def _drafts(self) -> tuple[list[int], list[Draft]]:
        # A field that a method assigns to does not own that method's code.
        holders = (draft for draft in self.outline.drafts if "assigned" not in draft.modifiers)
        drafts = sorted(holders, key=lambda draft: draft.extent.start_byte)
        return [draft.extent.start_byte for draft in drafts], drafts

    def _owner(self, node: Node) -> Draft | None:
        starts, drafts = self._drafts
        index = bisect_right(starts, node.start_byte)
        draft = drafts[index - 1] if index else None
        while draft and not _holds(draft.extent, node):
            draft = draft.parent
        return draft

    def _decorated(self, decorator: Node) -> Draft | None:
        """The definition that it is part of, or else the next one, unless it is on a parameter."""
        owner = self._owner(decorator)
        if owner and (owner.name_node.start_byte > decorator.start_byte or _is_in_header(decorator, owner)):
            return owner
        starts, drafts = self._drafts
        index = bisect_left(starts, decorator.end_byte)
        return drafts[index] if index < len(drafts) else owner

    def _is_in_a_loop(self, node: Node, owner: Draft | None) -> bool:
        stop = owner.node if owner and owner.kind in FUNCTION_KINDS else None
        inner = node
        for outer in self._ancestors(node, stop):
            if outer.type in self.patterns.loops and not _runs_once(outer, inner):
                return True
            called = anatomy.callee(outer)
            if called and text(called[1]) in self.patterns.iterators and inner.start_byte >= called[1].end_byte:
                return True
            inner = outer
        return False


def _captured_parts(captures: Captures) -> dict[str, list[Node]]:
    return {
        name.removeprefix("part."): [item for one in nodes for item in anatomy.items(one)]
        for name, nodes in captures.items()
        if name.startswith("part.")
    }


def _shaped(parsed: Parsed) -> Iterator[tuple[Captures, Settings]]:
    """The matches of `patterns.scm`. One that `needs` another takes the captures of the first that `gives` it.

    As one pattern, the two would make tree-sitter try every pair of siblings.
    """
    shapes = _shapes(parsed.query)
    given: dict[tuple[str | None, int], Captures] = {}
    for index, captures in parsed.matches:
        if (settings := shapes.get(index)) is None:
            continue
        if "gives" in settings:
            given.setdefault((settings["gives"], captures["shared"][0].id), captures)
        elif "needs" not in settings:
            yield captures, settings
        elif other := given.get((settings["needs"], captures["shared"][0].id)):
            yield other | captures, settings


@cache
def _shapes(query: Query) -> dict[int, Settings]:
    """The settings of each pattern that came from `patterns.scm`."""
    return {index: given for index, given in enumerate(pattern_settings(query)) if given.keys() & {"site", "gives"}}


def _is_in_header(node: Node, draft: Draft) -> bool:
    return draft.kind in FUNCTION_KINDS and all(
        node.end_byte <= body.start_byte for body in draft.captures.get("body", ())
    )


def _runs_once(loop: Node, part: Node) -> bool:
    return part in of_type(loop, "for_in_clause", "range_clause")[:1] or any(
        part == loop.child_by_field_name(name) for name in _LOOP_INPUTS
    )


def _holds(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte
