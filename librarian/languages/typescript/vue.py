"""Turns a Vue single-file component into TypeScript."""

import re

from librarian.languages.embedded import Source
from librarian.languages.expressions import TEMPLATE
from librarian.languages.facts import Problem
from librarian.languages.semantics import words
from librarian.languages.transcript import found_or_end
from librarian.languages.typescript.markup import PATH, Component, pascal_case

_START = re.compile(r"<!--|\{\{|<(/?)([A-Za-z][\w.:-]*)")
_ATTRIBUTE = re.compile(r"""\s*+([^\s"'<>/=]++)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|([^\s>]++)))?""")
_TAG_END = re.compile(r"\s*+(/?)>?")
_LOOP = re.compile(r"(?<=[\s)\]}])(?:in|of)\s")
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&#39;": "'"}
_ENTITY = re.compile("|".join(_ENTITIES))
_BUILT_IN = words("Component KeepAlive Slot Suspense Teleport Template Transition TransitionGroup")
# Vue takes any other name for a component. SVG's names with a capital inside are known by that.
_NATIVE = words(
    """a abbr address animate area article aside audio b base bdi bdo blockquote body br button canvas caption center
    circle cite code col colgroup data datalist dd defs del desc details dfn dialog div dl dt ellipse em embed fieldset
    figcaption figure filter font footer form g h1 h2 h3 h4 h5 h6 head header hgroup hr html i iframe image img input
    ins kbd label legend li line link main map mark marker mask math menu meta meter nav noscript object ol optgroup
    option output p path pattern picture polygon polyline pre progress q rect rp rt ruby s samp script search section
    select small source span stop strong style sub summary sup svg switch symbol table tbody td text textarea tfoot th
    thead time title tr track tspan u ul use var video view wbr"""
)

Attributes = dict[str, tuple[str, int]]  # Each value with its position.


def vue_code(text: str) -> Source:
    component, position = Component(text), 0
    while found := _START.search(text, position):
        position = found.end()
        if found[0] == "<!--":
            position = found_or_end(text, "-->", position)
        elif found[0] == "{{":
            if component.elements:
                position = found_or_end(text, "}}", position)
                component.markup.copy(found.end(), position, "(", ");")
        elif found[1]:
            component.close(found[2], position)
        else:
            position = _element(component, found)
    return component.source()


def _element(component: Component, tag: re.Match[str]) -> int:
    text, name, position = component.text, tag[2], tag.end()
    attributes: Attributes = {}
    while found := _ATTRIBUTE.match(text, position):
        group, position = found.lastindex or 1, found.end()
        value = _ENTITY.sub(lambda entity: _ENTITIES[entity[0]], found[group]) if group > 1 else ""
        attributes[found[1]] = value, found.start(group)
    ending = _TAG_END.match(text, position)
    position, is_empty = (ending.end(), bool(ending[1])) if ending else (position, False)
    is_foreign = name == "template" and not component.elements and attributes.get("lang", ("html",))[0] != "html"
    if is_foreign and not component.problems:
        line = text.count("\n", 0, tag.start()) + 1
        component.problems.append(Problem(line, "a template that is not in HTML is not read"))
    is_block = not component.elements and name != "template"
    if is_block or is_foreign or name in ("script", "style") or "v-pre" in attributes:
        return position if is_empty else component.raw(name.lower() if is_block else name, tag.start(), position)
    component.open(name, _code_of(component, name, tag.start(), attributes), position, is_empty)
    return position


def _code_of(component: Component, tag: str, start: int, attributes: Attributes) -> str:
    """Writes what a tag evaluates, and gives the code that ends the scopes that it opens."""
    code, closer = component.markup, ""
    loop, at = attributes.get("v-for", ("", 0))
    if divider := _LOOP.search(loop):
        names = loop[: divider.start()].strip().removeprefix("(").removesuffix(")")
        code.write(f"for (const [{' '.join(names.split())}] of", at)
        code.write(f"{TEMPLATE}({loop[divider.end() :]}\n)) {{", at + divider.end())
        closer = "}"
    is_native = tag in _NATIVE or (tag[0].islower() and tag.isalpha() and not tag.islower())
    if not is_native and (name := pascal_case(tag)) not in _BUILT_IN and PATH.fullmatch(name):
        code.write(f"{name}();" if "." in name else f"{TEMPLATE}.{name}();", start)
    slots = []
    for name, (value, at) in attributes.items():
        if name.startswith(("#", "v-slot")) or name == "slot-scope":
            slots += [(value, at)] if value.strip() else []
        elif name.startswith(("@", "v-on:")):
            code.write(f"{value}();" if PATH.fullmatch(value) else _statements(value), at)
        elif name.startswith((":", ".", "v-")) and name != "v-for":
            if name.startswith("v-") and PATH.fullmatch(directive := re.split("[:.]", pascal_case(name[2:]))[0]):
                code.write(f"v{directive};", at)
            is_rendered = name in (":is", "v-bind:is") and value[:1].isupper() and PATH.fullmatch(value)
            if value.strip():
                code.write(f"{value}();" if is_rendered else f"({value}\n);", at)
    for value, at in slots:
        code.write(f"({value}) => {{", at)
        closer = "};" + closer
    return closer


def _statements(handler: str) -> str:
    return f"({handler}\n);" if handler.lstrip().startswith(("function", "{")) else f"{handler}\n;"
