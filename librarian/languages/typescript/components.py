"""What a name means in a Vue component: a tag, a member of the Options API, or a component registered for all."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from librarian.languages import expressions as ex
from librarian.languages.expressions import UNKNOWN, Expr
from librarian.languages.lowering import MAX_OPTIONS, Lowering
from librarian.languages.relatives import of_type
from librarian.languages.semantics import APPLICATION, COMPONENT
from librarian.languages.shapes import child
from librarian.languages.syntax import Reading, parts, reading, text
from librarian.languages.typescript.factories import lazily_loaded
from librarian.languages.typescript.markup import pascal_case
from librarian.languages.work import once_per_node

_SECTIONS = ("methods", "computed", "filters", "components")


class _Options(NamedTuple):
    node: Node
    members: dict[str, Node]
    setup: Node | None
    mixins: list[Node]


def _entries(node: Node | None) -> dict[str, Node]:
    """An object literal's values by key. A method or a shorthand is its own value."""
    found = parts(node) if node and node.type == "object" else []
    return {
        text(child(one, "key") or child(one, "name") or one).strip("\"'"): child(one, "value") or one for one in found
    }


@once_per_node
def _options(root: Node) -> _Options | None:
    """Those of `export default {...}` or `export default defineComponent({...})`."""
    node = next(filter(None, (child(one, "value") for one in of_type(root, "export_statement"))), None)
    if node and node.type == "call_expression":
        node = child(child(node, "arguments") or node, 0)
    entries = _entries(node)
    members = {
        pascal_case(name) if section == "components" else name: value
        for section in _SECTIONS
        for name, value in _entries(entries.get(section)).items()
    }
    mixins = parts(entries.get("mixins"), MAX_OPTIONS)
    return _Options(node, members, entries.get("setup"), mixins) if node and entries else None


def _holders(lower: Lowering, options: _Options, name: str) -> tuple[Expr, ...]:
    """The objects that may give the component's instance a member of that name."""
    with lower.inside(lower.outline.file):
        if node := options.members.get(name):
            value = lazily_loaded(lower, node) or lower.definition(node) or lower.value(node)
            return ((ex.RECORD, ((name, value),)),)
        setup = [(ex.CALL, found, ())] if options.setup and (found := lower.definition(options.setup)) else []
        return (*setup, *((ex.MEMBER, lower.value(one), "methods") for one in options.mixins))


def in_template(lower: Lowering, name: str) -> tuple[Expr, ...] | None:
    """For `ResolvedSyntax.receivers`. The code of a template has the file as its owner."""
    options = _options(lower.outline.file.node) if lower.scope.owner == "" else None
    return (_holders(lower, options, name) or None) if options else None


def instance(lower: Lowering, this: Node, name: str) -> Expr | None:
    """What `this` is in `this.name`, among a component's options."""
    options = _options(lower.outline.file.node)
    if not options or not options.node.start_byte < this.start_byte < options.node.end_byte:
        return None
    holders = _holders(lower, options, name) if options.members or options.mixins else ()
    return (ex.SELF, ex.union(holders)) if holders else None


def tag(lower: Lowering, name: str, at: Node) -> Expr:
    """`<star-badge>` is the file's `StarBadge` or `starBadge`, or else one that the application has everywhere."""
    outline = lower.outline
    options = _options(outline.file.node)
    if options and name in options.members:
        return lower.unbound_name(name)
    for spelling in (name, name[0].lower() + name[1:]):
        if spelling in outline.imported_names or (spelling == name and name in outline.file.members):
            return lower.name(spelling, at)
    return lower.name(name, at) if lower.find(name, at.start_byte) else (ex.IMPORT, COMPONENT, name)


def read_registrations(calls: list[Node]) -> Iterator[Reading]:
    """`app.component("star-badge", StarBadge)`."""
    for given in (parts(child(call, "arguments")) for call in calls):
        if len(given) == 2 and given[0].type == "string":
            settings = {"name": pascal_case(text(given[0]).strip("\"'")), "parent": APPLICATION}
            yield reading("export", given[1], settings, value=given[1])


def read_routes(pairs: list[Node]) -> Iterator[Reading]:
    """A router renders the component of `{ path: "/", component: Home }`."""
    return (reading("call", pair) for pair in pairs if pair.parent and _is_route(pair.parent))


@once_per_node
def _is_route(node: Node) -> bool:
    return "path" in _entries(node)


def routed(lower: Lowering, pair: Node) -> Expr:
    value = child(pair, "value")
    return (lazily_loaded(lower, value) or lower.value(value)) if value else UNKNOWN
