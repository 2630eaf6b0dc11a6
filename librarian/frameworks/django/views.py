"""The methods that a Django view answers, each with its handler and what runs before it."""

from collections.abc import Iterator
from functools import cache

from librarian.frameworks.drf import viewsets
from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.python import routers
from librarian.frameworks.wiring.python.program import Program
from librarian.frameworks.wiring.python.routers import METHODS, Served
from librarian.frameworks.wiring.python.values import (
    MISSING,
    Definition,
    Thing,
    Value,
    as_text,
    class_member,
    is_class,
    is_function,
    is_text,
    items,
    kinds,
    lineage,
    unwrapped,
    wrappers,
)

_GENERIC = {
    "get": "TemplateView ListView DetailView BaseListView BaseDetailView ArchiveIndexView YearArchiveView Feed"
    " MonthArchiveView WeekArchiveView DayArchiveView TodayArchiveView DateDetailView JavaScriptCatalog FilterView"
    " PasswordChangeDoneView PasswordResetDoneView PasswordResetCompleteView",
    "get post put": "FormView CreateView UpdateView ProcessFormView BaseFormView BaseCreateView BaseUpdateView"
    " LoginView PasswordChangeView PasswordResetView PasswordResetConfirmView",
    "get post delete": "DeleteView BaseDeleteView",
    "post delete": "DeletionMixin",
    "post": "LogoutView ObtainAuthToken obtain_auth_token TokenObtainPairView TokenRefreshView TokenVerifyView",
}
_INHERITED = {name: methods.split() for methods, names in _GENERIC.items() for name in names.split()}
_REQUIRED = {"require_GET": ["get"], "require_POST": ["post"], "require_safe": ["get", "head"]}
_ACCESS_MIXINS = ("LoginRequiredMixin", "PermissionRequiredMixin", "UserPassesTestMixin")
_LOGIN_MIDDLEWARE = "LoginRequiredMiddleware"
_NEED_NO_LOGIN = {"login_not_required", "LoginView", "PasswordResetView", "PasswordResetDoneView"}
_NEED_NO_LOGIN |= {"PasswordResetConfirmView", "PasswordResetCompleteView"}


class Views:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._middleware = cache(self._listed_middleware)

    def served(self, view: Value, root: str) -> Iterator[Served]:
        core, around = unwrapped(view), list(wrappers(view))
        made = core if isinstance(core, Thing) and core.name == "as_view" else None
        subject: Value = made.holder if made else core.of_class or core if isinstance(core, Thing) else core
        is_api = viewsets.is_api(subject)
        for method, handler in self._handlers(subject, made).items():
            decorated = [*around, *_decorators(subject, handler, method)]
            is_open = is_api or _NEED_NO_LOGIN & {*kinds(subject), *(getattr(one, "name", "") for one in decorated)}
            layers = [one for one in self._middleware(root) if not is_open or one.written != _LOGIN_MIDDLEWARE]
            layers += [*routers.wrapped_in(self._program, view), *self._own_layers(subject, handler, method)]
            layers += viewsets.permissions(self._program, subject, made, method, root) if is_api else ()
            for one in _allowed(method, decorated):
                yield Served(one.upper(), handler, tuple(layers), subject if is_class(subject) else None)

    def _handlers(self, subject: Value, made: Thing | None) -> dict[str, Definition | None]:
        if is_function(subject):
            return {"any": subject}
        own = subject if is_class(subject) else None
        functions = routers.methods_of(subject)
        if made and isinstance(actions := made.argument(0, "actions"), dict):
            found = {method: functions.get(as_text(action), own) for method, action in actions.items()}
        else:
            found = {method: own for kind in kinds(subject) for method in _INHERITED.get(kind, ())}
            found |= {method: functions.get(action, own) for method, action in viewsets.generic_methods(subject)}
            for method in METHODS:
                if (member := class_member(subject, method)) is not MISSING:
                    found[method] = member if is_function(member) else own
            if "RedirectView" in kinds(subject):  # Each of its methods calls `get`.
                found = dict.fromkeys(METHODS[:5], found.get("get", own)) | found
        allowed = (made and made.keywords.get("http_method_names")) or class_member(subject, "http_method_names")
        if not found:
            methods = list(filter(is_text, allowed)) if isinstance(allowed, list) else ["any"]
            return dict.fromkeys(methods, functions.get("dispatch") or functions.get("__call__") or own)
        if isinstance(allowed, list):
            return {method: one for method, one in found.items() if method in allowed}
        return {"any": found["get"]} if "RedirectView" in kinds(subject) and len({*found.values()}) == 1 else found

    def _own_layers(self, subject: Value, handler: Definition | None, method: str) -> Iterator[Layer]:
        program = self._program
        for one in lineage(subject):
            if isinstance(one, Thing) and (one.name in _ACCESS_MIXINS or one.name.endswith("RequiredMixin")):
                yield routers.layer(program, one, one.path, one.node)._replace(is_guard=True)
            elif is_class(one) and (dispatch := routers.own_method(one, "dispatch")) and dispatch is not handler:
                yield routers.general(program, dispatch, one.name)
        yield from routers.layers(program, _method_decorators(subject, handler, method))
        if is_function(handler) and handler:
            yield from (one for one in routers.decorators(program, handler) if one.written not in viewsets.POLICIES)

    def _listed_middleware(self, root: str) -> list[Layer]:
        """The repository's own, and the one of Django's that refuses anyone."""
        found = []
        for name in filter(is_text, items(self._program.setting("MIDDLEWARE", root))):
            value = self._program.by_name(name, root)
            if isinstance(value, Definition) or (isinstance(value, Thing) and value.name == _LOGIN_MIDDLEWARE):
                found.append(routers.general(self._program, value))
        return found


def _decorators(subject: Value, handler: Definition | None, method: str) -> list[Value]:
    own = [value for _, value in handler.decorated_by()] if handler else []
    return [*own, *_method_decorators(subject, handler, method)]


def _method_decorators(subject: Value, handler: Definition | None, method: str) -> Iterator[Value]:
    """What `method_decorator` applies, on the classes, on their `dispatch` and on the handler."""
    classes = list(filter(is_class, lineage(subject)))
    holders = [*classes, *(routers.own_method(one, "dispatch") for one in classes), handler]
    names = ("", "dispatch", method, handler.name if handler else "")
    for holder in dict.fromkeys(filter(None, holders)):
        for _, one in holder.decorated_by():
            if isinstance(one, Thing) and one.name == "method_decorator" and one.text(1, "name") in names:
                yield from items(one.argument(0, "decorator"))


def _allowed(method: str, decorators: list[Value]) -> list[str]:
    methods = [method]
    for one in decorators:
        only = _REQUIRED.get(getattr(one, "name", ""))
        if isinstance(one, Thing) and one.name in ("require_http_methods", "api_view"):
            call = one.holder if isinstance(one.holder, Thing) and one.holder.is_call else one
            given = call.argument(0, "request_method_list", "http_method_names", default=["GET"])
            only = [each.lower() for each in given] if isinstance(given, list) and all(map(is_text, given)) else None
        if only:
            methods = only if methods == ["any"] else [each for each in methods if each in only]
    return methods
