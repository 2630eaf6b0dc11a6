"""What well-known kinds of library call give: a lazily loaded module, a store, or an object from a container."""

import re

from tree_sitter import Node

from librarian.languages import expressions as ex
from librarian.languages.expressions import UNKNOWN, Expr
from librarian.languages.lowering import Lowering
from librarian.languages.semantics import words
from librarian.languages.shapes import child
from librarian.languages.syntax import parts

MAX_WRAPPERS = 5  # Around a store's function, as in `devtools(persist(immer(...)))`.
_FUNCTIONS = ("arrow_function", "function_expression")
_LAZY = re.compile(r"lazy|dynamic|loadable|asyncComponent", re.IGNORECASE)
_CONTAINER = re.compile(r"(?:app|container|context|injector|module|moduleRef|moduleFixture|TestBed)$", re.IGNORECASE)
_LOOK_UPS = words("get inject resolve")
_HOOK = re.compile(r"use[A-Z]")


def known_result(lower: Lowering, call: Node, callee: Expr) -> Expr | None:
    given = parts(child(call, "arguments"), 2)
    if not given:
        return None
    name, first = ex.last_name(callee), given[0]
    if first.type == "identifier":
        if name in _LOOK_UPS and lower.text(first)[0].isupper() and _is_container(lower, call, callee):
            return ex.instance(lower.value(first))
        return None
    if _LAZY.search(name):
        return lazily_loaded(lower, _entry(lower, first, "loader") or first)
    if name == "defineStore":
        return _pinia(lower, given[-1])
    if name == "createSlice":
        return (ex.RECORD, (("actions", lower.value(_entry(lower, first, "reducers"))),))
    if name == "then" and callee[0] == ex.MEMBER and is_module(callee[1]):
        return _returned(lower, first)
    if _HOOK.match(name) and name != "useMemo":
        return _selected(lower, first, callee)
    return _store(lower, first) if callee[0] != ex.MEMBER or name == "useMemo" else None


def is_module(expr: Expr) -> bool:
    return expr[0] == ex.IMPORT and expr[2] is None


def _is_container(lower: Lowering, call: Node, callee: Expr) -> bool:
    if callee[0] != ex.MEMBER:
        return ex.last_name(callee) == "inject"
    return bool(_CONTAINER.search(lower.text(child(child(call, "function") or call, "object"))[-40:]))


def _entry(lower: Lowering, node: Node, key: str) -> Node | None:
    pairs = parts(node) if node.type == "object" else []
    return next((child(one, "value") for one in pairs if lower.text(child(one, "key")) == key), None)


def _returned(lower: Lowering, function: Node) -> Expr | None:
    """Without the bound that `Lowering.result` sets, which a store of 30 actions would pass."""
    scope = lower.outline.scopes.get(function.id) if function.type in _FUNCTIONS else None
    if not scope or len(scope.returns) != 1:
        return None
    with lower.inside(scope.returns[0].scope):
        return lower.value(scope.returns[0].value)


def lazily_loaded(lower: Lowering, function: Node) -> Expr | None:
    """What `() => import("./A")` stands for, also with `.then((m) => m.A)` or `.then((m) => ({ default: m.A }))`."""
    loaded = _returned(lower, function)
    while loaded and loaded[0] in (ex.UNWRAP, ex.GIVING):
        loaded = loaded[-1]
    if loaded and loaded[0] == ex.RECORD:
        loaded = dict(loaded[1]).get("default")
    if not loaded or "import(" not in lower.text(function):
        return None
    if is_module(loaded):
        return (ex.IMPORT, loaded[1], "default")
    return (ex.IMPORT, loaded[1][1], loaded[2]) if loaded[0] == ex.MEMBER and is_module(loaded[1]) else loaded


def _pinia(lower: Lowering, options: Node) -> Expr:
    sections = (lower.value(_entry(lower, options, key)) for key in ("actions", "getters"))
    return (ex.FUNCTION, (), _returned(lower, options) or ex.union(sections))


def _store(lower: Lowering, creator: Node) -> Expr | None:
    """A factory whose function returns an object of functions gives that object, or a hook that has it as its state."""
    for _ in range(MAX_WRAPPERS):
        if creator.type == "call_expression":
            creator = child(child(creator, "arguments") or creator, 0) or creator
    state = _returned(lower, creator) or UNKNOWN
    records = [one for one in (state[1] if state[0] == ex.UNION else [state]) if one[0] == ex.RECORD]
    if not any(_has_function(one) for one in records):
        return None
    selector = (ex.FUNCTION, (state,), UNKNOWN)
    hook = (("()", (ex.FUNCTION, (selector,), state)), ("getState", (ex.FUNCTION, (), state)))
    return (ex.RECORD, (*hook, *records[0][1]))


def _has_function(record: Expr) -> bool:
    return any(value[0] == ex.DEFINITION or (value[0] == ex.RECORD and _has_function(value)) for _, value in record[1])


def _selected(lower: Lowering, selector: Node, hook: Expr) -> Expr | None:
    """`useStore((state) => state.a.b)`."""
    node = child(selector, "body") if selector.type == "arrow_function" else None
    names = []
    while node and node.type == "member_expression":
        names.append(lower.text(child(node, "property")))
        node = child(node, "object")
    parameter = lower.text(child(selector, "parameter") or child(selector, "parameters")) if names else ""
    if not names or parameter.strip("()").partition(":")[0].strip() != lower.text(node):
        return None
    value: Expr = (ex.CALL, (ex.MEMBER, hook, "getState"), ())
    for name in reversed(names[-MAX_WRAPPERS:]):
        value = (ex.MEMBER, value, name)
    return value if len(names) <= MAX_WRAPPERS else None


def store_parameters(lower: Lowering, creator: Node) -> Expr | None:
    """In `const useA = create((set, get) => ...)`, `get()` is `useA.getState()`."""
    taken = parts(child(creator, "parameters"), 2)
    if len(taken) < 2 or lower.text(taken[1]) != "get":
        return None
    node: Node | None = creator.parent
    while node and node.type in ("arguments", "call_expression"):
        node = node.parent
    name = child(node, "name") if node and node.type == "variable_declarator" else None
    if not name:
        return None
    return (ex.FUNCTION, (UNKNOWN, (ex.MEMBER, lower.free_name(lower.text(name)), "getState")), UNKNOWN)
