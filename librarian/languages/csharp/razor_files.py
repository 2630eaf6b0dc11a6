"""What a Razor file takes from its place in a project: its namespace, shared imports and the code behind it."""

import posixpath
import re
from collections.abc import Iterator

from librarian.languages.semantics import Files, Location, directories_above, joined
from librarian.text import shared_start

EXTENSIONS = (".razor", ".cshtml")
_DIRECTIVE = re.compile(r"^\ufeff?[ \t]*@(using|namespace)[ \t]+(?:static[ \t]+)?([\w.]+)[ \t\r;]*$", re.MULTILINE)
_ROOT_NAMESPACE = re.compile(r"<RootNamespace>([\w.]+)<")


def _shared(files: Files, path: str, home: str) -> Iterator[str]:
    """The files whose directives hold for this one, the nearest first."""
    name = "_Imports.razor" if path.endswith(".razor") else "_ViewImports.cshtml"
    folders = (folder for folder in directories_above(path) if len(folder) >= len(home))
    return (one for folder in folders if files.exists(one := joined(folder, name)) and one != path)


def _directives(files: Files, path: str) -> list[tuple[str, str]]:
    return _DIRECTIVE.findall(files.text(path))


def parts(files: Files, path: str, home: str) -> tuple[str, ...]:
    template = path.removesuffix(".cs")
    own = [template, f"{template}.cs"] if template.endswith(".razor") else []  # A page's model is another class.
    return (*filter(files.exists, own), *_shared(files, template, home))


def namespaces(files: Files, path: str, manifest: str) -> list[str]:
    """Its own and those around it, then the ones that it is given."""
    home = posixpath.dirname(manifest)
    directives = [
        (kind, name, posixpath.dirname(one))
        for one in (path, *_shared(files, path, home))
        for kind, name in files.once(_directives, one)
    ]
    stated = _ROOT_NAMESPACE.search(files.text(manifest))
    root = stated[1] if stated else posixpath.basename(manifest).removesuffix(".csproj").replace("-", "_")
    root, top = next(((name, folder) for kind, name, folder in directives if kind == "namespace"), (root, home))
    own = [name for name in (*root.split("."), *posixpath.dirname(path).removeprefix(top).split("/")) if name]
    used = [name for kind, name, _ in directives if kind == "using"]
    relative = [f"{root}.{name}" for name in used]
    return [*(".".join(own[:end]) for end in range(len(own), 0, -1)), *used, *relative]


def component(files: Files, importer: str, name: str) -> Location | None:
    found = files.named(f"{name}.razor") if importer.endswith((".razor", ".razor.cs")) else ()
    nearest = max(found, key=lambda path: shared_start(path.split("/"), importer.split("/")), default=None)
    return Location(nearest) if nearest else None
