"""Finds partials and URL helpers in Haml and Slim views, which no grammar here reads, by their spelling alone."""

import re

from librarian.frameworks.wiring.lookup import Site
from librarian.frameworks.wiring.project import Project

_RENDER = re.compile(r"""[-=] ?render[( ] ?(?:(?:partial:|:partial =>) ?)?['"]([\w/]+)['"]""")
_HELPER = re.compile(r"(?<![\w.@:])[a-z]\w*_(?:path|url)\b(?!:| ?=[^=>])")
_METHOD = re.compile(r"""method(?::| =>) ?['":](\w+)""")
_SENDERS = {"button_to": "post", "form_tag": "post", "form_for": "form", "form_with": "form"}
_COMMENT = ("-#", "/")


def markup_sites(project: Project, kind: str) -> list[Site]:
    paths = [path for path in project.paths(r"\.(?:haml|slim)$") if "app/views/" in path]
    return [
        Site(path, line, line, path, kind, "", operation, name, "", False, {})
        for path, found in project.lookup.read_each(spelled_calls, paths).items()
        for line, each, operation, name in found
        if each == kind
    ]


def spelled_calls(language: str, text: str) -> list[tuple[int, str, str, str]]:
    """Each one's line, kind, operation and name. A helper's operation is the method of the link or form round it."""
    found = []
    for line, row in enumerate(text.split("\n"), 1):
        if not row.lstrip().startswith(_COMMENT):
            given = _METHOD.search(row)
            verb = given[1] if given else next((one for word, one in _SENDERS.items() if word in row), "")
            found += [(line, "rails_render", "partial", name) for name in _RENDER.findall(row)]
            found += [(line, "rails_url", verb, name) for name in _HELPER.findall(row)]
    return found
