"""Package and name lookup rules for Go. A package's namespace is its directory."""

import posixpath
import re

from librarian.languages.semantics import Files, Location, Semantics, joined, words

_MODULE = re.compile(r'^[ \t]*module[ \t]+"?([^\s"]+)', re.MULTILINE)


def _package(path: str, declared: str) -> str:
    return _namespace(posixpath.dirname(path)) + (" test" if declared.endswith("_test") else "")


def _namespace(directory: str) -> str:
    return "/" + directory.replace(".", "\N{ONE DOT LEADER}")  # A dot would separate namespaces.


def _modules(files: Files) -> list[tuple[str, str]]:
    """Every module of the repository with its directory, longest name first. That covers workspaces and `replace`."""
    found = [
        (match[1], posixpath.dirname(path))
        for path in files.named("go.mod")
        if (match := _MODULE.search(files.text(path)))
    ]
    return sorted(found, key=lambda module: (-len(module[0]), module[1]))


def _locate(files: Files, importer: str, module: str) -> Location | None:
    homes = [(name, home) for name, home in files.once(_modules) if f"{module}/".startswith(f"{name}/")]
    homes.sort(key=lambda found: not importer.startswith(found[1]))
    candidates = [joined(home, module[len(name) + 1 :]) for name, home in homes]
    candidates.append(joined(posixpath.dirname(importer), module) if module.startswith(".") else f"vendor/{module}")
    found = next(filter(files.is_directory, candidates), None)
    return None if found is None else Location(namespace=_namespace(found))


SEMANTICS = Semantics(
    locate=_locate,
    package=_package,
    shared_namespaces=True,
    structural_interfaces=True,
    embeds_bases=True,
    calling_a_type_converts=True,
    common_methods=words("Add Bytes Close Done Err Error Get Len Lock Read Reset Set String Unlock Wait Write"),
)
