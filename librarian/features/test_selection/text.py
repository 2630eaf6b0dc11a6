"""A selection of tests as text."""

import shlex

from librarian.model.reply import Row
from librarian.printout import Printout
from librarian.text import counted


def write_selection(out: Printout, reply: Row) -> None:
    for number, project in enumerate(reply["projects"]):
        more = f"; the command runs {project['runs']:,}" if project["runs"] > project["selected"] else ""
        selected = f"{project['selected']:,} of {counted(project['known'], 'test')}"
        out.write(f"{project['runner']} in {project['folder']}: {selected}{more}", bold=True)
        own = [row for row in reply["results"] if row["project"] == number]
        out.table([{"test": row["id"], "why": row["reason"]} for row in own], indent="  ")
        out.write(f"  Run: {command_line(project)}")


def command_line(project: Row) -> str:
    """As it is typed at the repository's root."""
    if not project["command"]:
        return f"your test runner, on {shlex.join(project['ids']) or 'all tests'}"
    if project["folder"] == ".":
        return str(project["command"])
    return f"(cd {shlex.quote('./' + project['folder'])} && {project['command']})"
