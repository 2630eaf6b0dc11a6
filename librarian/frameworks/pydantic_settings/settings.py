"""A settings class reads each field from the environment: by its alias, or by its name after the class's prefix."""

from collections.abc import Iterator

from librarian.frameworks.wiring.lookup import Entity
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.setting_places import Place, initial, nested_fields, text_of, with_reads
from librarian.frameworks.wiring.strings import Held
from librarian.languages.patterns import values as v

_SUBCLASSES = "SELECT target, source FROM resolutions WHERE kind = 'extends' AND target IS NOT NULL ORDER BY ALL"


def places(project: Project) -> list[Place]:
    classes = [site.owner for site in project.sites("settings_class") if site.category == "pydantic"]
    children: dict[str, list[str]] = {}
    for parent, child in project.db.tuples(_SUBCLASSES) if classes else ():
        if project.roles.get(child.partition("::")[0], "test") != "test":
            children.setdefault(parent, []).append(child)
    leaves = []
    for id in classes:
        below = children.pop(id, [])
        classes += below
        # A base's fields are read under the prefixes of the classes that extend it.
        leaves += [] if below else [id]
    return with_reads(project, (one for id in dict.fromkeys(leaves) for one in _fields(project, id)))


def _fields(project: Project, id: str) -> Iterator[Place]:
    prefix, delimiter = _option(project, id, "env_prefix"), _option(project, id, "env_nested_delimiter")
    for chain in nested_fields(project, id):
        chain = chain if delimiter else chain[:1]
        field = chain[-1]
        if not all(map(_is_setting, chain)):
            continue
        names, held = [prefix + delimiter.join(one.name for one in chain)], initial(project, field)
        if held and isinstance(call := held.value, v.Call) and call.name == "Field":
            alias = next(filter(None, map(call.keywords.get, ("validation_alias", "alias", "env"))), None)
            choices = alias.positional if isinstance(alias, v.Call) else (alias,) if alias else ()
            aliases = [text for one in choices for text in project.strings.texts(held._replace(value=one))]
            names = aliases if aliases and len(chain) == 1 else names
            default = call.keywords.get("default") or next(iter(call.positional), None)
            held = held._replace(value=default) if default else None
        value = text_of(project, held) if held else None
        yield from (
            Place(name.upper(), "environment", "define", field.path, field.line, field.id, value) for name in names
        )


def _is_setting(field: Entity) -> bool:
    is_typed = field.signature.startswith(f"{field.name}:") and "ClassVar" not in field.signature
    return is_typed and field.name != "model_config" and not field.name.startswith("_")


def _option(project: Project, id: str, name: str) -> str:
    """From `model_config`, or from version 1's inner class."""
    for each in project.lookup.lineage(id):
        path, _, key = each.partition("::")
        values = project.strings.written(path).values
        config = values.get(f"{key}.model_config")
        options = (
            config.keywords if isinstance(config, v.Call) else config.fields if isinstance(config, v.Record) else {}
        )
        if (value := options.get(name) or values.get(f"{key}.Config.{name}")) is not None:
            return text_of(project, Held(value, path)) or ""
    return ""
