"""Evaluates calls: those of the repository's functions are run, and those of libraries are recorded."""

import re

from tree_sitter import Node

from librarian.frameworks.wiring.python.expressions import either, inner
from librarian.frameworks.wiring.python.statements import Statements
from librarian.frameworks.wiring.python.values import (
    MAX_ITEMS,
    MISSING,
    Bound,
    Definition,
    Lazy,
    Scope,
    Thing,
    Value,
    as_text,
    class_member,
    is_class,
    is_function,
    is_text,
    items,
    kinds,
    unwrapped,
)
from librarian.languages.semantics import words
from librarian.languages.syntax import text

_MAX_CALLS = 8  # Within each other.
_MAX_REPLACED = 50  # In one text, which would otherwise grow as a square.
_TEXT_METHODS = words("strip lstrip rstrip lower upper removeprefix removesuffix split")
_PLACEHOLDER = re.compile(r"\{\{|\}\}|(?<!\$)\{(\w*)\}")
_READS_SETTING = re.compile(r"(?:getenv|environ\.get|environ\.setdefault|config\.get|\benv(?:\.str|\.bool)?)$")


class Calls(Statements):
    calls: list[Thing]  # Of libraries and of what is unknown, in order.
    entered: set[tuple[str, int]]  # The functions that were run, by file and first byte.
    active: list[Node]

    def for_effect(self, node: Node, scope: Scope) -> None:
        """A call whose result is dropped is followed only where it may wire something."""
        function = node.child_by_field_name("function")
        if scope.path in self.wiring or self.active or (function and text(function).endswith((".append", ".extend"))):
            self.called(node, scope, is_dropped=True)

    def called(self, node: Node, scope: Scope, is_dropped: bool = False) -> Value:
        function, given = self.field(node, "function", scope), node.child_by_field_name("arguments")
        nodes = [given] if given and given.type == "generator_expression" else inner(given)
        arguments, keywords = self.sequence(nodes, scope), self.entries(nodes, scope)
        target = function.function if isinstance(function, Bound) else function
        if is_dropped and isinstance(target, Definition) and target.path not in self.wiring:
            passed = [*arguments, *keywords.values(), getattr(function, "subject", None)]
            if not any(isinstance(one, list | Thing) for one in passed):
                return None
        if isinstance(function, Thing) and not function.is_call:
            found = self._built_in(function, arguments, keywords, scope)
            if found is not MISSING:
                return found
        return self.call(function, arguments, keywords, node, scope)

    def call(self, function: Value, given: list[Value], keywords: dict[str, Value], node: Node, scope: Scope) -> Value:
        made = Thing(getattr(function, "name", ""), scope.path, node, None, "", True, given, keywords)
        if isinstance(function, Bound) and function.function:
            made.name = function.function.name
            result = self.enter(function.function, [function.subject, *given], keywords)
        elif is_function(function):
            result = self.enter(function, given, keywords)
        elif is_class(function):
            made.of_class = function
            if is_function(constructor := class_member(function, "__init__")):
                self.enter(constructor, [made, *given], keywords)
            elif given and {*kinds(function)} <= {"NamedTuple"}:
                made.fields = dict(zip(_declared_fields(function), given, strict=False))
            self.calls.append(made)
            return made
        elif isinstance(function, Thing):
            return self._of_library(function, made)
        else:
            return made
        # A wrapper round a view stands for the view, and not for the closure that it returns.
        made.arguments = given = given or [one for one in keywords.values() if _is_view(one)]
        is_closure = is_function(core := unwrapped(result)) and core.scope.owner and not core.scope.owner.is_class
        is_library = given and isinstance(given[0], Thing) and given[0].origin and not given[0].is_call
        is_wrapper = given and ((_is_view(given[0]) and _is_view(result)) or (is_library and is_closure))
        return made if is_wrapper or result is MISSING else result

    def _of_library(self, function: Thing, made: Thing) -> Value:
        made.holder, made.origin = function if function.is_call else function.holder, function.origin
        if function.is_call:
            function.decorated += made.arguments[:1]
        elif function.name == "__init__" and isinstance(made.holder, Thing):
            made.holder.arguments, made.holder.keywords = made.arguments, made.keywords
        else:
            self.calls.append(made)
        return made

    def decorate(self, definition: Definition) -> None:
        for node, decorator in reversed(definition.decorated_by()):
            self.call(decorator, [definition], {}, node, definition.scope)

    def enter(self, function: Definition, given: list[Value], keywords: dict[str, Value]) -> Value:
        """What a function returns. A parameter that is given nothing and has no default is unknown."""
        if function.node in self.active or len(self.active) >= _MAX_CALLS:
            return MISSING
        self.entered.add((function.path, function.node.start_byte))
        outer = function.scope
        scope = Scope(function.path, outer.parent if is_class(outer.owner) else outer, function)
        self._bind(function, list(given), dict(keywords), scope)
        self.active.append(function.node)
        if function.node.type == "lambda":
            scope.results.append(self.field(function.node, "body", scope))
        else:
            self.run(inner(function.node.child_by_field_name("body")), scope)
        self.active.pop()
        result = MISSING
        for one in scope.results:
            result = one if result is MISSING else either(result, one, None)
        return result

    def _bind(self, function: Definition, given: list[Value], keywords: dict[str, Value], scope: Scope) -> None:
        for one in inner(function.node.child_by_field_name("parameters")):
            name = one if one.type.endswith("splat_pattern") or not inner(one) else inner(one)[0]
            word, default = text(name).lstrip("*"), one.child_by_field_name("value")
            if name.type == "list_splat_pattern":
                scope.names[word], given = given, []
            elif name.type == "dictionary_splat_pattern":
                scope.names[word] = keywords
            elif name.type != "identifier":
                continue
            elif given or word in keywords:
                scope.names[word] = given.pop(0) if given else keywords.pop(word)
            elif default:
                scope.names[word] = Lazy(lambda node=default: self.value(node, function.scope))  # type: ignore[misc]
            else:
                scope.names[word] = Thing(word, scope.path, name)

    def _built_in(self, function: Thing, given: list[Value], keywords: dict[str, Value], scope: Scope) -> Value:
        word, holder, first = function.name, function.holder, given[0] if given else None
        if isinstance(holder, str | list | dict):
            return _method(holder, word, given, keywords)
        if word == "super" and scope.owner:
            return Bound(next(iter(scope.names.values()), None), after=scope.owner.scope.owner)
        if word in ("list", "tuple", "sorted", "set", "chain") and isinstance(first, list | dict | Thing | None):
            return [item for one in given for item in items(one)][:MAX_ITEMS]
        if word == "dict" and not holder:
            return (first if isinstance(first, dict) else {}) | keywords
        if word in ("str", "gettext_lazy", "gettext", "_") and isinstance(first, str):
            return first
        if word == "cast" and len(given) == 2:
            return given[1]
        if word == "getattr" and len(given) > 1 and is_text(given[1]):
            found = self.member(first, given[1], function.node, scope)
            return given[2] if given[2:] and isinstance(found, Thing) and not found.is_call else found
        if word in ("import_module", "import_string") and isinstance(first, str) and is_text(first):
            module, _, last = first.replace(":", ".").rpartition(".")
            return self.imported(module or last, last if module else None, function.node, scope)
        if word == "urlparse" and isinstance(first, str) and (url := re.fullmatch(r"\w+://[^/$]*([^?#]*)", first)):
            return Thing(word, scope.path, function.node, fields={"path": url[1]})
        return self._setting_read(function, given, keywords, scope)

    def _setting_read(self, function: Thing, given: list[Value], keywords: dict[str, Value], scope: Scope) -> Value:
        """A setting is taken to have its default."""
        if isinstance(keywords.get("default"), str) and len(given) < 2 and function.name not in ("Api", "Namespace"):
            return keywords["default"]
        if function.name == "Field" and given and isinstance(given[0], str):
            return given[0]
        if not given or not is_text(given[0]) or not _READS_SETTING.search(function.origin or text(function.node)):
            return MISSING
        found = self.setting(given[0], scope.path) if getattr(function.holder, "name", "") == "config" else MISSING
        return given[1] if found is MISSING and given[1:] else found


def _declared_fields(record: Definition) -> list[str]:
    """Those of a dataclass or a named tuple."""
    statements = (one for each in inner(record.node.child_by_field_name("body")) for one in inner(each)[:1])
    return [text(one.children[0]) for one in statements if one.type == "assignment" and one.child_by_field_name("type")]


def _is_view(value: Value) -> bool:
    core = unwrapped(value)
    return is_function(core) or (isinstance(core, Thing) and core.name == "as_view")


def _method(holder: Value, word: str, given: list[Value], keywords: dict[str, Value]) -> Value:
    if isinstance(holder, list):
        if word not in ("append", "extend", "insert") or not given:
            return list(holder) if word == "copy" else MISSING
        holder += (items(given[0]) if word == "extend" else given[-1:])[: max(0, MAX_ITEMS - len(holder))]
        return None
    if isinstance(holder, dict):
        if word in ("get", "pop", "setdefault") and given and isinstance(given[0], str):
            found = holder.get(given[0], given[1] if given[1:] else None)
            if word != "get":
                holder.pop(given[0], None) if word == "pop" else holder.setdefault(given[0], found)
            return found
        views = {"items": list(map(list, holder.items())), "keys": list(holder), "values": list(holder.values())}
        return views.get(word, MISSING)
    if word == "format":
        values, order = keywords | dict(zip(map(str, range(len(given))), given, strict=True)), iter(range(MAX_ITEMS))
        return _PLACEHOLDER.sub(
            lambda one: one[0][0] if one[1] is None else as_text(values.get(one[1] or str(next(order)))), holder
        )
    if word == "join" and given and isinstance(given[0], list):
        return holder.join(map(as_text, given[0][:100]))
    if not all(map(is_text, given)):
        return MISSING
    if word == "replace" and len(given) == 2 and is_text(holder):
        return holder.replace(given[0], given[1], _MAX_REPLACED)
    is_right = len(given) == 1 and given[0] if word not in ("lower", "upper") else not given and is_text(holder)
    return getattr(holder, word)(*given) if word in _TEXT_METHODS and is_right else MISSING
