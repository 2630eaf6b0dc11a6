"""Links Go code to the templates that it executes by name, and templates to those that they take in."""

import re
from collections import defaultdict
from collections.abc import Iterator

from librarian.frameworks.wiring.links import Link, LinkRule
from librarian.frameworks.wiring.lookup import nearness
from librarian.frameworks.wiring.project import Project

_ENDINGS = re.compile(r"\.(?:html|tmpl|gohtml|tpl|gotmpl)$")
_ACTION = re.compile(r'\{\{-?\s*(define|template)\s+"([^"\n]+)"')
_LAST_FOLDERS = 3  # That a template's name can have.
_MOST_NAMESAKES = 20


def links(project: Project) -> Iterator[Link]:
    sites = project.sites("go_template")
    files = [*project.paths(_ENDINGS)] if sites else []
    if not files:
        return
    named: dict[str, set[str]] = defaultdict(set)
    uses = []
    for path, text in project.texts(files).items():
        for name in ("/".join(path.split("/")[-count:]) for count in range(1, _LAST_FOLDERS + 1)):
            for spelling in (name, name.rpartition(".")[0]) if "{{" in (text or "") else ():
                named[spelling].add(path)
        for number, row in enumerate((text or "").split("\n"), 1):
            for action, name in _ACTION.findall(row):
                if action == "define":
                    named[name].add(path)
                else:
                    uses.append((path, number, path, name))
    project.strings.load({site.path for site in sites if "${" in site.name})
    for one in (one for site in sites for one in project.strings.follow(site, "name")):
        uses += [(one.path, one.line, one.owner, name) for name in one.parts["name"]]
    for path, number, source, name in uses:
        # A block such as `content` is defined by every page, so only one that is nearer than all others counts.
        found = named.get(name, set())
        ranked = sorted(
            ((nearness(path, one), one) for one in found) if len(found) <= _MOST_NAMESAKES else (), reverse=True
        )
        if ranked and path not in found and (len(ranked) == 1 or (source != path and ranked[0][0] > ranked[1][0])):
            yield Link(path, number, source, ranked[0][1], LinkRule.TEMPLATE)
