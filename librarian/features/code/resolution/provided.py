"""Finds the names that a framework puts in scope without an import: helpers, composables and components."""

from posixpath import basename, dirname

from librarian.features.code.resolution.hierarchy import DEFAULT_EXPORT
from librarian.features.code.resolution.namesakes import nearest
from librarian.features.code.resolution.project import PROVIDED, QUALIFIED, Symbol, View, is_type
from librarian.languages.semantics import APPLICATION, COMPONENT, PARTS, PROJECT, Location


def application(view: View, path: str) -> Location | None:
    """Where the provided names that a file sees are, if it sees any."""
    return view.locate(path, APPLICATION) if view.semantics_at(path).provided else None


def provided(view: View, path: str, name: str) -> list[Symbol]:
    candidates = view.indexed(PROVIDED, name) if view.semantics.provided else ()
    if not candidates or not (seen := application(view, path)):
        return []
    found = [
        one
        for one in candidates
        if one.path.startswith((seen.path or "") if one.declaration.parent == APPLICATION else seen.members)
    ]
    own = [one for one in found if basename(one.path).rpartition("_")[0] == basename(dirname(path))]
    return nearest(own or found, path)  # `users_controller` is the one that renders `views/users/show`.


def classes_behind(view: View, path: str) -> list[Symbol]:
    """That of the object that a template runs on: `ui/card_component.rb` has `CardComponent`, in modules or not."""
    location = view.locate(path, PARTS) if path.endswith(view.semantics.object_templates) else None
    found = []
    for file in location.members if location else ():
        names = [name.title().replace("_", "") for name in file.removesuffix(".rb").split("/")]
        spelled = (one for start in range(len(names)) for one in view.indexed(QUALIFIED, ".".join(names[start:])))
        found += [one for one in spelled if one.path == file and is_type(one)][:1]
    return found


def component(view: View, path: str, name: str) -> Symbol | None:
    """The template that a tag of that name renders."""
    location = view.locate(path, COMPONENT + name)
    found = view.members(location.path, None, DEFAULT_EXPORT) if location and location.path else ()
    return next((one for one in found if not one.declaration.key and one.kind != "export"), None)


def component_type(view: View, path: str, name: str) -> Symbol | None:
    """The template whose class a type's name means. Its namespace is named after its folder, and must be in scope."""
    found = component(view, path, name) if path.endswith(view.semantics.split_files) else None
    if not found or dirname(found.path) == dirname(path):
        return found
    namespaces = (view.locate(path.removesuffix(".cs"), PROJECT) or Location()).members
    return found if any(one.endswith(f".{basename(dirname(found.path))}") for one in namespaces) else None
