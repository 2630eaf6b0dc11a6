"""Django REST framework's routers, generic views and permissions."""

import re
from collections.abc import Iterator

from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.python import routers
from librarian.frameworks.wiring.python.program import Program
from librarian.frameworks.wiring.python.values import (
    MISSING,
    Thing,
    Value,
    as_text,
    class_member,
    is_function,
    is_text,
    items,
    kinds,
    lineage,
)
from librarian.languages.syntax import text

POLICIES = ("permission_classes", "authentication_classes", "renderer_classes", "parser_classes", "throttle_classes")
# Each action's method, and the word in the names of the classes that have it.
ACTIONS = {
    "list": ("get", "List"),
    "create": ("post", "Create"),
    "retrieve": ("get", "Retrieve"),
    "update": ("put", "Update"),
    "partial_update": ("patch", "Update"),
    "destroy": ("delete", "Destroy"),
}
_SPELLED_OUT = {"ReadOnlyModelViewSet": "ListRetrieve", "ModelViewSet": "ListCreateRetrieveUpdateDestroy"}
_EXTRA = ("action", "detail_route", "list_route")
_MAX_NESTING = 6
_OPENS = re.compile(r"AllowAny|(?:return|permission_classes =) (?:\[\]|\(\))")
_FALLS_BACK = re.compile(r"\.get_permissions\(|\bin self\.permission_classes")


def is_api(view: Value) -> bool:
    if is_function(view):
        return _decorator(view, "api_view") is not None
    return any(isinstance(one, Thing) and one.origin.startswith("rest_framework") for one in lineage(view))


def _decorator(function: Value, *names: str) -> Thing | None:
    return next((one for _, one in function.decorated_by() if isinstance(one, Thing) and one.name in names), None)


def _inherited(view: Value, ending: str | tuple[str, ...]) -> list[str]:
    words = " ".join(_SPELLED_OUT.get(one, one) for one in kinds(view) if one.endswith(ending))
    return [action for action, (_, word) in ACTIONS.items() if word in words]


def generic_methods(view: Value) -> list[tuple[str, str]]:
    """Those of a class such as `ListCreateAPIView`, each with its action."""
    return [(ACTIONS[action][0], action) for action in _inherited(view, "APIView")]


def registered(program: Program, router: Thing) -> Iterator[tuple[Thing, str, Thing, str]]:
    """A router's routes: each with its call of `register`, its regular expression, its view and its name."""
    slash = "" if router.keywords.get("trailing_slash", router.fields.get("trailing_slash")) in (False, "") else "/"
    for call in _registry(program, router):
        viewset = call.argument(1, "viewset")
        prefix = _above(program, router, 0) + call.text(0, "prefix")
        base = call.text(2, "basename", "base_name") or _model_name(viewset)
        for is_detail, suffix, actions, options, name in _actions(viewset):
            path = "/".join(filter(None, [prefix, _lookup(viewset, "") if is_detail else "", suffix]))
            view = Thing("as_view", call.path, call.node, viewset, "", True, [actions], options)
            yield call, path and path + slash, view, f"{base}-{name}"


def _registry(program: Program, router: Thing) -> list[Thing]:
    others = [one.argument(0) for one in program.calls_on(router.fields.get("registry")) if one.name == "extend"]
    holders = [router, *(one.holder for one in others if isinstance(one, Thing))]
    return [one for holder in holders for one in program.calls_on(holder) if one.name == "register"]


def _above(program: Program, router: Thing, depth: int) -> str:
    """The prefix of a nested router."""
    parent, prefix = router.argument(0, "parent_router"), router.text(1, "parent_prefix")
    if not isinstance(parent, Thing) or "Nested" not in " ".join(kinds(router)) or depth > _MAX_NESTING:
        return ""
    viewsets = (one.argument(1, "viewset") for one in _registry(program, parent) if one.text(0, "prefix") == prefix)
    name = router.text(None, "lookup") or f"nested_{depth + 1}"
    return f"{_above(program, parent, depth + 1)}{prefix}/{_lookup(next(viewsets, None), name + '_')}/"


def _lookup(viewset: Value, prefix: str) -> str:
    names = (class_member(viewset, one) for one in ("lookup_url_kwarg", "lookup_field"))
    return f"(?P<{prefix}{next(filter(is_text, names), 'pk')}>.+)"


def _model_name(viewset: Value) -> str:
    """Of `queryset = Book.objects.all()`."""
    found = class_member(viewset, "queryset")
    while isinstance(found, Thing) and found.holder is not None and not found.name[:1].isupper():
        found = found.holder
    return str(getattr(found, "name", "")).lower()


def _actions(viewset: Value) -> Iterator[tuple[bool, str, dict[str, str], dict[str, Value], str]]:
    functions, inherited = routers.methods_of(viewset), _inherited(viewset, ("ViewSet", "ModelMixin"))
    for is_detail in (False, True):
        names = [*ACTIONS][2:] if is_detail else [*ACTIONS][:2]
        if actions := {ACTIONS[one][0]: one for one in names if one in functions or one in inherited}:
            yield is_detail, "", actions, {}, "detail" if is_detail else "list"
    for name, function in functions.items():
        if extra := _decorator(function, *_EXTRA):
            methods = [as_text(one).lower() for one in items(extra.argument(0, "methods"))] or ["get"]
            actions = dict.fromkeys(("any" if "${" in one else one for one in methods), name) | _mapped(functions, name)
            is_detail = extra.argument(1, "detail", default=extra.name == "detail_route") is True
            url_name = extra.text(3, "url_name") or name.replace("_", "-")
            yield is_detail, extra.text(2, "url_path") or name, actions, extra.keywords, url_name


def _mapped(functions: dict[str, Value], action: str) -> dict[str, str]:
    """The other methods of an action, from `@password.mapping.delete`."""
    return {
        one.name: name
        for name, function in functions.items()
        for _, one in function.decorated_by()
        if isinstance(one, Thing) and getattr(one.holder, "name", "") == "mapping"
        if getattr(one.holder.holder, "name", "") == action
    }


def permissions(program: Program, view: Value, made: Thing | None, method: str, root: str) -> list[Layer]:
    """The view's permission classes, or else the project's."""
    if is_function(view):
        listed = found.argument(0) if (found := _decorator(view, "permission_classes")) else MISSING
    else:
        listed = made.keywords.get("permission_classes", MISSING) if made else MISSING
        listed = class_member(view, "permission_classes") if listed is MISSING else listed
    chooser = routers.methods_of(view).get("get_permissions")
    opener = []  # It lets anyone in for some requests, whatever the list says.
    if chooser and _OPENS.search(text(chooser.node)):
        opener = [routers.layer(program, chooser, chooser.path, chooser.node)._replace(is_guard=False)]
        if not _FALLS_BACK.search(text(chooser.node)):
            return opener
    if listed is MISSING and "ObtainAuthToken" not in kinds(view):
        settings = program.setting("REST_FRAMEWORK", root)
        names = items(settings.get("DEFAULT_PERMISSION_CLASSES")) if isinstance(settings, dict) else []
        listed = [program.by_name(one, root) for one in names if is_text(one)]
    is_read = method in ("get", "head", "options")
    return opener + [
        one._replace(
            is_guard="AllowAny" not in one.written and not (is_read and one.written.endswith("ReadOnly")),
            is_conditional=bool(opener),
        )
        for one in routers.layers(program, items(listed))
    ]
