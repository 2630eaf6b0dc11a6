"""Reviews, for a terminal."""

from librarian.cli.output import place, table, write
from librarian.cli.selecting import command_line
from librarian.model.reply import Row
from librarian.text import counted, some

_MOST_LINES = 5
_LONGEST_COMMAND = 240  # Characters. A longer one buries the verdict, and another command prints it.


def subject(reply: Row) -> str:
    """What was compared or checked."""
    if "definitions" in reply:
        return ", ".join(each["id"] for each in reply["definitions"])
    base, head = reply["base"], reply["head"]["name"]
    since = f"{base['name']} ({base['commit'][:10]})" if base["commit"] else "an empty repository"
    changed = (
        "The diff is empty: no file differs" if reply["empty"] else f"{counted(len(reply['files']), 'file')} changed"
    )
    return f"{changed} between {since} and {head}"


def heading(reply: Row) -> None:
    write(subject(reply), bold=True)


def verdict(reply: Row) -> None:
    write(f"{reply['verdict'].upper()}: {subject(reply)}", bold=True)
    findings(reply["results"])
    if reply.get("empty"):
        return
    write(": ".join(filter(None, ["Tests", *tests_line(reply)])))
    if reply["verdict"] != "proceed" or "definitions" in reply:
        for said in reviewer_lines(reply):
            write(said)
    write(f"Axes: {axes_line(reply)}")
    write(f"Id: {reply['id']}")


def folded(rows: list[Row]) -> list[Row]:
    """What is said of several lines of one file is said once. A name's uses go with its import."""
    groups: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        said = row["message"].partition(" ")[2] if row["rule"] == "broken-reference" else row["message"]
        groups.setdefault((row["path"], said), []).append(row)
    found = []
    for first, *others in groups.values():
        lines = some([str(row["line"]) for row in others], _MOST_LINES)
        found.append(first | {"message": f"{first['message']} Also at {lines}."} if others else first)
    return found


def findings(rows: list[Row]) -> None:
    for row in folded(rows):
        write(f"  {row['level']:<6}  {f'{place(row)}: ' if row['path'] else ''}{row['message']}")
        if row["command"]:
            write(f"{'':10}Run: {row['command']}")


def tests_line(reply: Row) -> tuple[str, str | None]:
    """How many are selected, and the command that runs them or, if that is long, the one that prints it."""
    if not (projects := reply["projects"]):
        return "none selected", None
    command = " && ".join(map(command_line, projects))
    is_short = len(command) <= _LONGEST_COMMAND and all(one["command"] for one in projects)
    selected, known = (sum(one[key] for one in projects) for key in ("selected", "known"))
    return f"{selected:,} of {known:,}{'' if is_short else ', listed by'}", command if is_short else reply[
        "tests_command"
    ]


def reviewer_lines(reply: Row) -> list[str]:
    people = [f"{one['name']} ({_activity(one)})" for one in reply["reviewers"]]
    lines = [
        f"{label}: {', '.join(names)}"
        for label, names in (("Owners", reply["declared"]), ("Reviewers", people))
        if names
    ]
    return [*lines, *filter(None, [reply["reviewer_notice"]])]


def axes_line(reply: Row) -> str:
    counting = [f"{one['name']} {one['status']}" for one in reply["axes"] if one["applies"]]
    others = [one["name"] for one in reply["axes"] if not one["applies"]]
    return ", ".join(counting) + (f"; not relied on: {', '.join(others)}" if others else "")


def reviewers(reply: Row) -> None:
    heading(reply)
    if reply["empty"]:
        return
    write(f"Declared: {', '.join(reply['declared']) or 'nobody'}")
    table(
        [
            {
                "share": f"{one['share']:4.0%}",
                "reviewer": f"{one['name']} <{one['email']}>",
                "files": one["files"],
                "last here": one["last_here_at"][:10],
                "activity": _activity(one),
            }
            for one in reply["reviewers"]
        ]
    )
    for line in filter(
        None, [reply["reviewer_notice"], reply["authors"] and f"Left out as authors: {', '.join(reply['authors'])}"]
    ):
        write(line)


def changes(reply: Row, limit: int) -> None:
    """What `impact --diff` says before its own rows."""
    heading(reply)
    order = ("removed", "renamed", "signature", "default", "moved", "annotation", "body", "added")
    rows = sorted(reply["changes"], key=lambda row: order.index(row["change"]))
    table([{"change": row["change"], "place": place(row), "what": _what(row)} for row in rows[:limit]], indent="  ")
    if rows[limit:]:
        write(f"  {limit:,} of {len(rows):,} changed definitions")
    for title, found in (("Broken", reply["broken"]), ("Perhaps forgotten", reply["forgotten"])):
        if found:
            write(title + (f" ({limit:,} of {len(found):,})" if found[limit:] else ""), bold=True)
            findings(found[:limit])


def _what(row: Row) -> str:
    name = row["id"].partition("::")[2]
    if row["change"] in ("renamed", "moved") and row["old_id"] != row["id"]:
        return f"{name}, was {row['old_id'].removeprefix(row['path'] + '::')}"
    return f"{name}: {row['detail']}" if row["detail"] else str(name)


def _activity(person: Row) -> str:
    return f"last commit {person['last_at'][:10]}{', no longer active' * person['is_departed']}"
