"""Finds the code that refuses a request: it answers 401 or 403, raises such an error, or redirects to a login."""

import re
from collections import defaultdict
from functools import cached_property

from tree_sitter import Node

from librarian.frameworks.wiring.branches import branches_around, holds
from librarian.frameworks.wiring.lookup import Entity
from librarian.frameworks.wiring.project import Project
from librarian.languages import catalog
from librarian.languages.facts import FUNCTION_KINDS, VARIABLE_KINDS
from librarian.languages.parsing import syntax_tree
from librarian.languages.patterns import anatomy
from librarian.languages.relatives import ancestors
from librarian.languages.syntax import line, text
from librarian.shipped import sql

MAX_CALLS = 3  # Between a guard and its refusal. Further off, it is some service's error.
_MAX_PER_FILE = 2000
_DENIED = (
    r"unauthori[sz]ed|unauthenticated|forbidden|(?:permission|access)_?denied|not_?(?:authenticated|authori[sz]ed|logged_?in)"
    r"|authentication_?fail(?:ed|ure)?|authori[sz]ation_?(?:error|exception)|authentication_?exception"
)
_REFUSAL = re.compile(
    rf"\b40[13]\b|(?:{_DENIED})(?:_?(?:error|exception|response|result|http|access)\w{{0,20}})?\b", re.I
)
# Libraries' functions that refuse for their caller.
_LIBRARY = (
    r"passport\.authenticate\b|\bexpressjwt\(|\bjwtVerify\(\)|\b(?:login|permission|jwt)_required\(|\buser_passes_test\("
    r"|\bverify_jwt_in_request\(\)|\bredirect_to_login\(|\bhandle_no_permission\(|\bauthenticate_\w{1,30}!"
    r"|authorize!|\bauthorize(?:\(@| [@:A-Z])"
    r"|request_(?:with_)?http_\w{1,30}|\b(?:Forbid|Challenge)(?:Async)?\(|\bjwtauth\.Authenticator\b"
    r"|\b(?:gin|middleware)\.(?:Basic|Key)Auth|(?:Gate::|\$this->)authorize\("
)
_SIGN = re.compile(rf"{_REFUSAL.pattern}|(?P<library>(?-i:{_LIBRARY}))|(?P<redirect>redirect)".encode(), re.I)
_LOGIN = re.compile(r"log_?[io]n|sign[_-]?in|new_\w{0,20}session", re.I)
NOT_ACCESS = re.compile(
    r"[cx]srf|forgery|authenticity|(?<![a-z])cors|(?-i:Cors|CORS)|\borigin\b|rate_?limit|throttl|limiter|captcha"
    r"|xss|helmet|maintenance|demo(?![a-z]{2})|read_?only_?mode",
    re.I,
)
WAIVED = re.compile(r"(?:skip_?auth|optional\w*|allow_?anon\w*|public)\W{1,4}true|(?:auth|required)\W{1,4}false", re.I)
_NOT_CODE = re.compile(r"comment|decorator|annotation|^attribute_list|import|^throws|type_argument|parameters|_label$")
_ERROR = re.compile(r"^[eE]rr[A-Z]|(?i:error|exception)$")
_RAISES = re.compile(r"\b(?:raise|throw|return)\b")
_NOT_RAISED = re.compile(rf"==|\bIs\(|instanceof|isinstance|{NOT_ACCESS.pattern}", re.I)
_THROWS = re.compile(r"^(?:throw|raise)")
_COMPARISONS = ("==", "===", "!=", "!==", "<", ">", "<=", ">=")


def refusing_lines(language: str, text: str) -> tuple[int, ...]:
    source = text.encode(errors="replace")
    signs = list(_SIGN.finditer(source))[:_MAX_PER_FILE] if catalog.family(language) else []
    root = syntax_tree(language, text) if signs else None
    if root is None:
        return ()
    nodes = ((sign, root.descendant_for_byte_range(sign.start(), sign.start() + 1)) for sign in signs)
    return tuple(sorted({line(node) for sign, node in nodes if node and _refuses(node, root, sign.lastgroup)}))


def _refuses(node: Node, root: Node, kind: str | None) -> bool:
    around = [node, *ancestors(node, root)]
    if any(_NOT_CODE.search(one.type) for one in around):
        return False
    if any(map(anatomy.is_string, around[:2])) and (kind or not any(_THROWS.match(one.type) for one in around[:8])):
        return False
    if any(anatomy.operator(one) in _COMPARISONS or one.type == "comparison_operator" for one in around[:3]):
        return False
    if len(around) > 1 and around[1].child_by_field_name("name") == node and around[1].child_by_field_name("body"):
        return False
    call = next((one for one in around[:4] if anatomy.callee(one)), node)
    if kind == "redirect" and not (call != node and _LOGIN.search(anatomy.code(call))):
        return False
    branches = branches_around(node, root)
    # One that is tested for, or that answers another, is being handled and not made.
    if any(holds(one.test, node) and kind != "library" for one in branches):
        return False
    tests = [anatomy.code(one.test) for one in branches]
    return not any(map(_REFUSAL.search, tests)) and not NOT_ACCESS.search(" ".join([*tests, text(call)[:200]]))


class Refusals:
    """Works back from each refusal to its callers, which costs a few queries however many routes there are."""

    def __init__(self, project: Project) -> None:
        self._project, self._lookup = project, project.lookup

    @cached_property
    def lines(self) -> dict[str, tuple[int, ...]]:
        hint = f"40[13]|{_DENIED}|{_LIBRARY}|redirect"
        paths = [path for (path,) in self._project.scan("sources_matching", pattern=hint)]
        found = {path: numbers for path, numbers in self._lookup.read_each(refusing_lines, paths).items() if numbers}
        for path, number in self._raised(found):
            found[path] = (*found.get(path, ()), number)
        return found

    def _raised(self, found: dict[str, tuple[int, ...]]) -> list[tuple[str, int]]:
        """Where errors of the application's own are raised or returned, if their definitions hold such a status."""
        self._lookup.load(set(found))
        errors = [
            one.id
            for path, numbers in found.items()
            for one in self._lookup.entities_in(path)
            if one.kind not in FUNCTION_KINDS
            and one.kind != "file"
            and _ERROR.search(one.name)
            and not _REFUSAL.search(one.name)
            and any(one.line <= number <= one.end_line for number in numbers)
        ]
        uses = self._uses(errors, "call called value")
        return [
            (path, number) for path, number, _, code in uses if _RAISES.search(code) and not _NOT_RAISED.search(code)
        ]

    def _uses(self, targets: list[str], kinds: str) -> list[tuple[str, int, str, str]]:
        query = sql("queries/maps/lines_using")
        return self._project.db.tuples(query, targets=targets, kinds=kinds.split()) if targets else []

    def distance(self, id: str) -> int | None:
        """How many calls lie between a function and a refusal. None if it makes none."""
        return self._reach[0].get(id)

    def calls_in(self, path: str) -> list[tuple[int, str]]:
        """The line and target of each call in a file that leads to a refusal."""
        return self._reach[1].get(path, [])

    @cached_property
    def _reach(self) -> tuple[dict[str, int], dict[str, list[tuple[int, str]]]]:
        distances: dict[str, int] = {}
        calls: dict[str, list[tuple[int, str]]] = defaultdict(list)
        places = [(path, number) for path, numbers in self.lines.items() for number in numbers]
        for distance in range(MAX_CALLS + 1):
            self._lookup.load({path for path, _ in places})
            new = {one.id: one for place in places for one in self._around(*place) if one.id not in distances}
            distances |= dict.fromkeys(new, distance)
            # A call of `unauthorized()` was judged where it stands.
            targets = sorted(id for id, one in new.items() if not _REFUSAL.search(one.name))
            if not targets or distance == MAX_CALLS:
                break
            places = []
            for path, number, target, code in self._uses(targets, "call called"):
                if not WAIVED.search(code):
                    calls[path].append((number, target))
                    places.append((path, number))
        return distances, calls

    def _around(self, path: str, number: int) -> list[Entity]:
        """The functions that hold a line, so also a decorator for what its inner function does."""
        found = [one for one in self._lookup.entities_in(path) if one.line <= number <= one.end_line]
        if NOT_ACCESS.search(" ".join([path.rpartition("/")[2], *(one.name for one in found)])):
            return []
        return [one for one in found if one.kind in FUNCTION_KINDS | VARIABLE_KINDS]
