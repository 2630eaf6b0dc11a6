"""Finds Rake's tasks, under their namespaces, and the jobs that a schedule in `config/` starts."""

import re
from collections.abc import Iterator
from typing import Any

from librarian.frameworks.rails.application import Application
from librarian.frameworks.rails.reading import ruby_program
from librarian.frameworks.wiring import scripts as s
from librarian.frameworks.wiring.entries import EntryPoint
from librarian.frameworks.wiring.project import Project

_SCHEDULES = re.compile(r"(?:^|/)config/(?:recurring|schedule|\w*sidekiq\w*|resque_schedule)\.yml$")
_ENTRY = re.compile(r"""( *)['"]?([\w:-]+?)['"]?:(?: +['"]?([^#'"]*)|$)""")


def entry_points(project: Project) -> Iterator[EntryPoint]:
    lookup = project.lookup
    files = [path for path, role in project.paths(r"\.rake$|Rakefile$").items() if role != "test"]
    for path, program in lookup.read_each(ruby_program, files).items():
        rake = _Rake(project)
        rake.run(program, path)
        yield from rake.tasks
    application = Application(project)
    schedules = [path for path in project.paths(r"\.yml$") if _SCHEDULES.search(path)]
    for path, entries in lookup.read_each(scheduled_jobs, schedules).items():
        for line, name, job, when in {one[1:]: one for one in reversed(entries)}.values():  # Once for all environments.
            if (holder := application.named(job, path)) and (method := application.method(holder.id, "perform")):
                yield EntryPoint("scheduled", name, method.id, path, line, line, False, [method.id], when)


def scheduled_jobs(language: str, text: str) -> list[tuple[int, str, str, str]]:
    """Each one's line, name, class and times. These files may hold ERB, so they are not read as YAML."""
    found: dict[tuple[int, str], dict[str, str]] = {}
    heading = (0, "")
    for number, row in enumerate(text.splitlines(), 1):
        if entry := _ENTRY.match(row[:200]):
            if entry[3] and entry[3].strip():
                found.setdefault(heading, {})[entry[2]] = entry[3].strip()
            else:
                heading = (number, entry[2])
    times = {key: one.get("schedule") or one.get("cron") or one.get("every") for key, one in found.items()}
    return [(*key, found[key].get("class", key[1]), when) for key, when in times.items() if when and key[0]]


class _Rake(s.Interpreter):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self._lookup, self._spaces = project.lookup, list[str]()
        self.tasks: list[EntryPoint] = []

    def call(self, called: s.Called) -> Any:
        name = s.as_text(called.argument(0) or next(iter(called.named), ""))
        if called.name == "namespace" and called.holder is None:
            self._spaces.append(name)
            self.invoke(called.block)
            self._spaces.pop()
        elif called.name == "task" and called.holder is None and name and "${" not in name:
            end = called.block.function.end_line if isinstance(called.block, s.Closure) else called.site.end_line
            site = called.site._replace(end_line=end)
            starts = sorted({use.target for use in self._lookup.uses_in(site) if use.kind in ("call", "value")})
            place = (site.path, site.path, site.line, end)
            self.tasks.append(EntryPoint("command", ":".join([*self._spaces, name]), *place, True, starts, site.code))
        return s.Unknown("")
