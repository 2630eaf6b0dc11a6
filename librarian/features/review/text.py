"""Reviews as text."""

from librarian.features.impact.text import write_reached
from librarian.features.test_selection.text import command_line, write_selection
from librarian.model.reply import Row
from librarian.printout import Printout, place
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


def heading(out: Printout, reply: Row) -> None:
    out.write(subject(reply), bold=True)


def write_verdict(out: Printout, reply: Row) -> None:
    out.write(f"{reply['verdict'].upper()}: {subject(reply)}", bold=True)
    findings(out, reply["results"])
    if reply.get("empty"):
        return
    out.write(": ".join(filter(None, ["Tests", *tests_line(reply)])))
    if reply["verdict"] != "proceed" or "definitions" in reply:
        for said in reviewer_lines(reply):
            out.write(said)
    for line in failed_checks(reply):
        out.write(line)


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


def findings(out: Printout, rows: list[Row]) -> None:
    for row in folded(rows):
        out.write(f"  {row['level']:<6}  {f'{place(row)}: ' if row['path'] else ''}{row['message']}")
        if row["command"]:
            out.write(f"{'':10}Run: {row['command']}")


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


def failed_checks(reply: Row) -> list[str]:
    """The axes that count and did not pass, unless a finding has said so."""
    failed = [one for one in reply["axes"] if one["applies"] and one["status"] != "pass"]
    lines = [f"{one['name'].capitalize()}: {one['detail']}" for one in failed]
    return [line for line in lines if all(line != row["message"] for row in reply["results"])]


def write_reviewers(out: Printout, reply: Row) -> None:
    heading(out, reply)
    if reply["empty"]:
        return
    out.write(f"Declared: {', '.join(reply['declared']) or 'nobody'}")
    out.table(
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
        out.write(line)


def changes(out: Printout, reply: Row, limit: int) -> None:
    """What `impact --diff` says before its own rows."""
    heading(out, reply)
    order = ("removed", "renamed", "signature", "default", "moved", "annotation", "body", "added")
    rows = sorted(reply["changes"], key=lambda row: order.index(row["change"]))
    out.table([{"change": row["change"], "place": place(row), "what": _what(row)} for row in rows[:limit]], indent="  ")
    if rows[limit:]:
        out.write(f"  {limit:,} of {len(rows):,} changed definitions")
    for title, found in (("Broken", reply["broken"]), ("Perhaps forgotten", reply["forgotten"])):
        if found:
            out.write(title + (f" ({limit:,} of {len(found):,})" if found[limit:] else ""), bold=True)
            findings(out, found[:limit])


def _what(row: Row) -> str:
    name = row["id"].partition("::")[2]
    if row["change"] in ("renamed", "moved") and row["old_id"] != row["id"]:
        return f"{name}, was {row['old_id'].removeprefix(row['path'] + '::')}"
    return f"{name}: {row['detail']}" if row["detail"] else str(name)


def _activity(person: Row) -> str:
    return f"last commit {person['last_at'][:10]}{', no longer active' * person['is_departed']}"


def write_change(out: Printout, reply: Row, limit: int = 20) -> None:
    changes(out, reply, limit)
    if reply["results"]:
        out.write("May need to change too", bold=True)
        write_reached(out, reply)


def write_change_tests(out: Printout, reply: Row) -> None:
    heading(out, reply)
    write_selection(out, reply)
    if not reply["results"] and not reply["empty"]:
        out.write("No test is selected.")
