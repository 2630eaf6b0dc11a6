"""What Django and its like run for the code: commands, receivers of signals, hooks, and code named in a string."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from librarian.frameworks.django.entries import commands
from librarian.frameworks.drf.viewsets import ACTIONS
from librarian.frameworks.wiring.links import Link, LinkRule
from librarian.frameworks.wiring.lookup import inside
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.python.mentions import mentioned
from librarian.frameworks.wiring.python.names import DottedNames, method_calls, owner_at, uses_framework
from librarian.frameworks.wiring.python.routers import METHODS
from librarian.languages.facts import FUNCTION_KINDS, TYPE_KINDS
from librarian.shipped import sql

# By how the name of a library's base class ends, the methods that the library calls.
_HOOKS = {
    "Form|FormSet": r"clean|clean_\w+|validate|validate_\w+|save|full_clean|has_changed",
    "Field|Widget|Input|Select": r"to_python|validate|clean|prepare_value|from_db_value|get_prep_value|pre_save|render"
    r"|to_representation|to_internal_value|get_queryset|get_context|value_from_datadict|label_from_instance"
    r"|format_value|decompress|compress",
    "Serializer": r"validate\w*|run_validation|create|update|save|to_representation|to_internal_value|get_\w+",
    "View|ViewSet|Resource|RequiredMixin|TestMixin": r"__init__|dispatch|dispatch_request|setup|initial|form_valid"
    r"|form_invalid|test_func|handle_no_permission|render_to_response|perform_\w+|filter_queryset|paginate_queryset"
    r"|finalize_response|handle_exception|check_permissions|check_object_permissions|get_(?:queryset|object"
    r"|context_data|form|form_class|form_kwargs|initial|success_url|template_names|redirect_url|paginate_by|ordering"
    r"|serializer|serializer_class|serializer_context|permissions|permission_required|authenticators|throttles"
    r"|success_message|view_name|login_url)",
    "Admin|Inline": r"(?!_)\w+",
    "Filter|FilterSet|FilterBackend": r"filter|filter_\w+|\w+_filter|queryset|lookups|qs",
    "Pagination": r"paginate_queryset|get_paginated_response|get_page_size",
    "Permission|Permissions|IsAuthenticated": r"has_permission|has_object_permission",
    "Authentication|Backend": r"authenticate|authenticate_\w+|get_user|has_perm|configure_user",
    "Middleware|MiddlewareMixin": r"__init__|__call__|dispatch|process_\w+",
    "Converter": r"to_python|to_url",
    "Command": r"handle|handle_\w+|add_arguments",
    "Feed|Sitemap": r"items|item_\w+|get_object|title|link|description|location|lastmod",
    "AppConfig": r"ready",
    "Model": r"save|clean",
    "Manager": r"get_queryset",
    "Task": r"run|on_failure|on_success|on_retry|after_return",
}
_BY_OWN_NAME = ("Middleware", "Backend", "Converter")  # These need no base class.
_ON_REQUEST = {*METHODS, *ACTIONS}  # These run only for their own route or call.
_SENDS = ("send", "send_robust", "asend", "asend_robust")


def links(project: Project) -> Iterator[Link]:
    yield from _commands(project)
    yield from _signals(project)
    if uses_framework(project):
        yield from _hooks(project)
        yield from _named_in_strings(project)


def _commands(project: Project) -> Iterator[Link]:
    sites = project.sites("runs_command", with_tests=True)
    by_name: dict[str, list[str]] = defaultdict(list)
    for name, command, handler in commands(project) if sites else ():
        by_name[name] += [command.id, handler.id]
    for one in (one for site in sites for one in project.strings.follow(site, "name")):
        targets = (id for name in one.parts["name"] for id in by_name.get(name, ()))
        yield from (Link(one.path, one.line, one.owner, id, LinkRule.TASK) for id in targets)


def _signals(project: Project) -> Iterator[Link]:
    """A signal of the repository's is sent where the code says. A model's is sent by the model."""
    lookup, receivers = project.lookup, defaultdict(list)
    sites = [site for site in project.sites("receiver") if site.path.endswith(".py")]
    lookup.load({site.path for site in sites})
    for site in sites:
        target = (
            lookup.entity(site.owner) if "decorates" in site.parts else lookup.named(site, inside(site.part("target")))
        )
        if not target or target.kind not in FUNCTION_KINDS:
            continue
        own = [one for name in site.parts.get("signal", ()) if (one := lookup.named(site, inside(name)))]
        for signal in own:
            receivers[signal.id].append(target.id)
        sender = lookup.named(site, inside(site.part("sender")).removesuffix(".through")) if not own else None
        if sender and sender.kind != "file":
            yield Link(site.path, site.line, sender.id, target.id, LinkRule.SIGNAL)
    for path, line, source, signal_id in method_calls(project, receivers, _SENDS):
        yield from (Link(path, line, source, id, LinkRule.SIGNAL) for id in receivers[signal_id])


@cache
def _hook_names(base: str) -> re.Pattern[str] | None:
    found = [names for endings, names in _HOOKS.items() if base.endswith(tuple(endings.split("|")))]
    return re.compile("|".join(found)) if found else None


def _hooks(project: Project) -> Iterator[Link]:
    """From a class to each method of its own or of its ancestors that the framework calls."""
    validators = {site.owner for site in project.sites("validator")}
    for id, name, path, line, bases, methods in project.db.tuples(sql("queries/maps/python_classes")):
        own = [ending for ending in _BY_OWN_NAME if name.endswith(ending)]
        patterns = list(filter(None, map(_hook_names, [*bases, *own])))
        for method, word, overrides in methods:
            is_hook = overrides and patterns and word not in _ON_REQUEST
            if is_hook or method in validators or any(one.fullmatch(word) for one in patterns):
                yield Link(path, line, id, method, LinkRule.HOOK)


def _named_in_strings(project: Project) -> Iterator[Link]:
    """Such as middleware and context processors in settings, and the entries of a table of plugins."""
    dotted = DottedNames(project)
    names = [(path, line, name) for path, found in mentioned(project).items() for line, name in found]
    # With one dot, it is as likely to be the name of a route or of a model.
    places = {one: place for one in names if one[2].count(".") > 1 and (place := dotted.place(one[2], one[0]))}
    project.lookup.load({path for path, _, _ in places} | {path for path, _ in places.values()})
    for path, line, name in places:
        target = dotted.entity(name, path)
        if target and target.kind in FUNCTION_KINDS | TYPE_KINDS:
            yield Link(path, line, owner_at(project, path, line), target.id, LinkRule.HOOK)
