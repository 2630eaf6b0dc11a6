"""Reads struct tags such as `env:"PORT"`, under the prefixes of the fields that hold the struct and of the parser."""

import re
from collections.abc import Iterator

from librarian.frameworks.wiring.lookup import Entity, Site, nearness
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.setting_places import Place, nested_fields, separated, with_reads

Tags = dict[str, str]
_TAG = re.compile(r'([\w-]+):"([^"]*)"')


def places(project: Project) -> list[Place]:
    prefixes = project.sites("settings_prefix")
    tagged = project.sites("settings_tag")
    project.lookup.load({site.path for site in tagged})
    tags = {(site.path, site.line): dict(_TAG.findall(site.name)) for site in tagged}
    structs = {field.parent for site in tagged if (field := project.lookup.entity(site.owner)) and field.parent}
    whole = {
        id: project.strings.one(site) for site in prefixes if site.category == "struct" for id in _filled(project, site)
    }
    chains = {id: list(nested_fields(project, id)) for id in sorted(structs | whole.keys())}
    inner = {field.parent for found in chains.values() for chain in found for field in chain[1:]}
    found = []
    for id in (id for id in chains if id not in inner):
        parsers = (site for site in prefixes if site.category == "tags")
        parser = max(parsers, key=lambda site: nearness(site.path, id), default=None)
        for chain in chains[id]:
            own = [tags.get((field.path, field.line), {}) for field in chain]
            if id in whole:
                name = _by_field(whole[id], chain, own)
            else:
                name = _by_tag(project.strings.one(parser) if parser else "", own)
            if name:
                field = chain[-1]
                found.append(Place(name, "environment", "define", field.path, field.line, field.id, _default(own[-1])))
    return with_reads(project, found)


def _filled(project: Project, call: Site) -> Iterator[str]:
    """The struct that is passed, as the nearest one that the calling function names."""
    lookup = project.lookup
    uses = [
        (max((line for line in use.lines if line <= call.line), default=0), use.target)
        for use in lookup.uses_by(call.owner)
    ]
    targets = [target for line, target in sorted(uses, reverse=True) if line]
    named = [use.target for target in targets[:1] for use in lookup.uses_by(target)]  # A variable of the package.
    candidates = (*targets, *named, call.owner.rpartition(".")[0])
    yield from [one.id for id in candidates if (one := lookup.entity(id)) and one.kind == "struct"][:1]


def _by_field(prefix: str, chain: tuple[Entity, ...], tags: list[Tags]) -> str | None:
    """kelseyhightower/envconfig reads every exported field, with or without a tag."""
    if any(field.name[0].islower() or own.get("ignored") == "true" for field, own in zip(chain, tags, strict=True)):
        return None
    words = [
        own.get("envconfig") or (separated(field.name, "_") if own.get("split_words") == "true" else field.name)
        for field, own in zip(chain, tags, strict=True)
    ]
    return "_".join(filter(None, [prefix, *words])).upper()


def _by_tag(prefix: str, tags: list[Tags]) -> str | None:
    name = (tags[-1].get("env") or tags[-1].get("envconfig") or "").partition(",")[0].strip()
    outer = (own.get("envPrefix") or own.get("env-prefix") or _option(own, "prefix") or "" for own in tags[:-1])
    return prefix + "".join(outer) + name if name not in ("", "-") else None


def _default(tags: Tags) -> str | None:
    return tags.get("envDefault") or tags.get("env-default") or tags.get("default") or _option(tags, "default")


def _option(tags: Tags, name: str) -> str | None:
    found = re.search(rf",\s*{name}=([^,]*)", tags.get("env", ""))
    return found[1] if found else None
