"""Printing a selection of tests."""

import shlex

from librarian.cli.output import table, write
from librarian.model.reply import Row
from librarian.text import counted


def render_selection(reply: Row) -> None:
    for number, project in enumerate(reply["projects"]):
        more = f"; the command runs {project['runs']:,}" if project["runs"] > project["selected"] else ""
        selected = f"{project['selected']:,} of {counted(project['known'], 'test')}"
        write(f"{project['runner']} in {project['folder']}: {selected}{more}", bold=True)
        own = [row for row in reply["results"] if row["project"] == number]
        table([{"test": row["id"], "why": row["reason"]} for row in own], indent="  ")
        write(f"  Run: {command_line(project)}")


def command_line(project: Row) -> str:
    """As it is typed at the repository's root."""
    if not project["command"]:
        return f"your test runner, on {shlex.join(project['ids']) or 'all tests'}"
    if project["folder"] == ".":
        return str(project["command"])
    return f"(cd {shlex.quote('./' + project['folder'])} && {project['command']})"
