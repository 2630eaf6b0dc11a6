"""`config("mail.from.name")` reads a key of the array that config/mail.php returns."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.setting_places import Place
from librarian.languages.parsing import syntax_tree
from librarian.languages.patterns import anatomy
from librarian.languages.syntax import line, parts

_FILE = re.compile(r"(?i)(?:^|/)config/([\w-]+)\.php$")
_MAX_KEYS = 5000


def places(project: Project) -> Iterator[Place]:
    """Only the keys that the project reads are listed. The framework's own are known by their variables."""
    reads = any(site.category == "key" and site.path.endswith(".php") for site in project.sites("setting"))
    files = {path: found[1] for path in (project.paths(_FILE) if reads else ()) if (found := _FILE.search(path))}
    for path, keys in project.lookup.read_each(returned_keys, files).items():
        yield from (Place(f"{files[path]}.{key}", "", "define", path, at, path, value) for key, at, value in keys)


def returned_keys(language: str, text: str) -> list[tuple[str, int, str | None]]:
    """Each dotted key, with its line and its value if that is a literal."""
    returns = (one for one in parts(syntax_tree(language, text)) if one.type == "return_statement")
    pending: list[tuple[str, Node]] = [("", array) for one in returns for array in parts(one)]
    found: list[tuple[str, int, str | None]] = []
    for prefix, array in pending:
        for entry in parts(array) if array.type == "array_creation_expression" and len(found) < _MAX_KEYS else ():
            if len(sides := parts(entry)) == 2 and anatomy.is_string(sides[0]):
                key = prefix + anatomy.template(sides[0])
                is_literal = sides[1].type in ("string", "encapsed_string", "integer", "boolean")
                found.append((key, line(entry), anatomy.template(sides[1]) if is_literal else None))
                pending.append((f"{key}.", sides[1]))
    return found
