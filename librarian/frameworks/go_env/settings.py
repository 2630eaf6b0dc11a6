"""Reads struct tags such as `env:"PORT"`, under the prefixes of the fields that hold the struct and of the parser."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from librarian.frameworks.wiring.lookup import Site, nearness
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.setting_places import MAX_FIELDS, MAX_NESTING, Place, separated, with_reads
from librarian.languages.parsing import syntax_tree
from librarian.languages.patterns.anatomy import bare
from librarian.languages.syntax import line, parts, text

_TAG = re.compile(r'([\w-]{1,40}):"([^"]*)"')


class Field(NamedTuple):
    name: str  # Empty if it is embedded.
    line: int
    tags: dict[str, str]
    type: str  # The last word of a named type.
    inner: list["Field"]  # Those of a struct that is written in place.


class Leaf(NamedTuple):
    chain: tuple[Field, ...]
    structs: tuple[str, ...]  # The ids of the named structs on the way.
    owner: str


def places(project: Project) -> list[Place]:
    loaders = project.sites("settings_prefix")
    whole = {id: site for site in loaders if site.category != "tags" for id in _filled(project, site)}
    tagged = (
        f"{site.path}::{site.owner.partition('::')[2].partition('.')[0]}" for site in project.sites("settings_tag")
    )
    leaves = {id: list(_leaves(project, id)) for id in sorted({*tagged, *whole})}
    inner = {each for found in leaves.values() for leaf in found for each in leaf.structs[1:]}
    found = []
    for id in (id for id in leaves if id in whole or id not in inner):
        parsers = (site for site in loaders if site.category == "tags")
        loader = whole.get(id) or max(parsers, key=lambda site: nearness(site.path, id), default=None)
        prefix = project.strings.one(loader) if loader else ""
        for chain, _, owner in leaves[id]:
            if name := _NAMING[loader.category if loader else "tags"](prefix, chain):
                path, last = owner.partition("::")[0], chain[-1]
                found.append(Place(name, "environment", "define", path, last.line, owner, _default(last.tags)))
    # The fields of a struct that is written in place are no entities, so their uses are not known.
    inline = {leaf.owner for each in leaves.values() for leaf in each if len(leaf.chain) > len(leaf.structs)}
    return [one for one in found if one.owner in inline] + with_reads(
        project, (one for one in found if one.owner not in inline)
    )


def structs_in(language: str, source: str) -> dict[str, list[Field]]:
    specs = (
        spec for one in parts(syntax_tree(language, source)) if one.type == "type_declaration" for spec in parts(one)
    )
    return {text(spec.child_by_field_name("name")): _fields(spec.child_by_field_name("type"), 0) for spec in specs}


def _fields(struct: Node | None, depth: int) -> list[Field]:
    found = []
    is_struct = struct and struct.type == "struct_type" and depth < MAX_NESTING
    for one in (field for listed in parts(struct) for field in parts(listed)) if is_struct else ():
        if kind := one.child_by_field_name("type"):
            tags, kind = dict(_TAG.findall(text(one.child_by_field_name("tag")))), bare(kind)
            named = text(kind).rpartition(".")[2] if kind.type in ("type_identifier", "qualified_type") else ""
            names = [text(name) for name in one.children_by_field_name("name")] or [""]
            found += [Field(name, line(one), tags, named, _fields(kind, depth + 1)) for name in names]
    return found


def _leaves(project: Project, id: str) -> Iterator[Leaf]:
    def members(struct: str) -> list[Field]:
        path, _, name = struct.partition("::")
        return project.lookup.read_each(structs_in, [path]).get(path, {}).get(name, [])

    pending = [Leaf((one,), (id,), f"{id}.{one.name}") for one in members(id)]
    for leaf in pending:
        last, holder = leaf.chain[-1], leaf.structs[-1]
        struct = _struct_named(project, holder, last)
        named = members(struct) if struct and struct not in leaf.structs else []
        if not named and not last.inner:
            yield leaf._replace(owner=leaf.owner if project.lookup.entity(leaf.owner) else holder)
        elif len(leaf.chain) < MAX_NESTING and len(pending) < MAX_FIELDS:
            pending += [leaf._replace(chain=(*leaf.chain, one)) for one in last.inner]
            pending += [Leaf((*leaf.chain, one), (*leaf.structs, struct), f"{struct}.{one.name}") for one in named]


def _struct_named(project: Project, holder: str, field: Field) -> str:
    lookup = project.lookup
    entity = lookup.entity(holder) if field.type else None
    used = (
        (use.target for use in lookup.uses_in(entity._replace(line=field.line, end_line=field.line))) if entity else ()
    )
    candidates = (*used, *lookup.lineage(holder)) if entity else ()
    return next((id for id in candidates if id.endswith(f"::{field.type}")), "")


def _filled(project: Project, call: Site) -> list[str]:
    """The struct that is passed: the nearest one that the calling function names, or the type of such a variable."""
    lookup = project.lookup
    uses = [(at, use.target) for use in lookup.uses_by(call.owner) for at in use.lines if at <= call.line]
    targets = [target for _, target in sorted(uses, reverse=True)]
    held = [use.target for target in targets[:1] for use in lookup.uses_by(target)]
    candidates = (*targets, *held, call.owner.rpartition(".")[0])
    return [one.id for id in candidates if (one := lookup.entity(id)) and one.kind == "struct"][:1]


def _by_envconfig(prefix: str, chain: tuple[Field, ...]) -> str | None:
    """Every exported field is read, with or without a tag."""
    if any(one.name[:1].islower() or one.tags.get("ignored") == "true" for one in chain) or not chain[-1].name:
        return None
    words = (
        one.tags.get("envconfig") or (separated(one.name, "_") if one.tags.get("split_words") == "true" else one.name)
        for one in chain
    )
    return "_".join(filter(None, [prefix, *words])).upper()


def _by_configor(prefix: str, chain: tuple[Field, ...]) -> str | None:
    """A tag gives the whole name."""
    if any(one.name[:1].islower() for one in chain):
        return None
    words = (one.name or ("" if one.tags.get("anonymous") == "true" else one.type) for one in chain)
    return chain[-1].tags.get("env") or "_".join(filter(None, [prefix.strip("-"), *words])).upper()


def _by_tag(prefix: str, chain: tuple[Field, ...]) -> str | None:
    name = (chain[-1].tags.get("env") or chain[-1].tags.get("envconfig") or "").partition(",")[0].strip()
    outer = (
        one.tags.get("envPrefix") or one.tags.get("env-prefix") or _option(one.tags, "prefix") for one in chain[:-1]
    )
    return prefix + "".join(outer) + name if name not in ("", "-") else None


_NAMING = {"envconfig": _by_envconfig, "configor": _by_configor, "tags": _by_tag}


def _default(tags: dict[str, str]) -> str:
    return tags.get("envDefault") or tags.get("env-default") or tags.get("default") or _option(tags, "default")


def _option(tags: dict[str, str], name: str) -> str:
    """A default runs to the end of the tag, as it may be a list."""
    found = re.search(rf",\s*{name}=({'.*' if name == 'default' else '[^,]*'})", tags.get("env", ""))
    return re.sub(r",\s*(?:required|overwrite|noinit)$", "", found[1]) if found else ""
