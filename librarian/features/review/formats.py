"""A verdict as Markdown and as SARIF. Repository text stays text in both."""

import re
from collections.abc import Iterator
from importlib.metadata import version
from urllib.parse import quote

from librarian.features.review.findings import RULES
from librarian.features.review.text import failed_checks, folded, reviewer_lines, subject, tests_line
from librarian.model.reply import Row
from librarian.printout import doubt_lines, place
from librarian.sources.patches import spelled_for_git
from librarian.text import printable

_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_SARIF_LEVELS = {"block": "error", "review": "warning", "note": "note"}
_HEADINGS = {"block": "Blocks", "review": "Needs review", "note": "Notes"}
_MARKUP = re.compile(r"[\\`*_{}\[\]<>|~&$!#]")
# A forge makes mentions and links of these even where they are escaped. A space of no width stops that.
_LINKED = re.compile(r"@|(?<=\\)#|:(?=//|\w+:)|(?<=www)(?=\.)")


def markdown(reply: Row) -> Iterator[str]:
    yield f"### Librarian: {reply['verdict']}"
    yield ""
    yield f"Checked: {_plain(subject(reply))}"
    for level, title in _HEADINGS.items():
        if rows := [row for row in reply["results"] if row["level"] == level]:
            yield from ("", f"**{title}**", "")
        for row in folded(rows):
            where = f"{_code(place(row))}: " if row["path"] else ""
            yield f"- {where}{_plain(row['message'])}" + (f" Run {_code(row['command'])}" if row["command"] else "")
    if reply["truncated"]:
        yield from ("", f"{len(reply['results']):,} of {reply['total']:,} findings.")
    if reply.get("empty"):
        return
    yield from ("", "**Tests and reviewers**", "")
    said, command = tests_line(reply)
    yield f"- Tests: {_plain(said)}" + (f": {_code(command)}" if command else "")
    yield from (f"- {_plain(line)}" for line in (*reviewer_lines(reply), *failed_checks(reply)))
    yield from (f"- Doubt: {_plain(line)}" for line in doubt_lines(reply))
    yield from (f"- Gap: {_plain(gap['missing'])} {_code(gap['action'])}" for gap in reply["gaps"])
    yield f"- Id: {_code(reply['id'])}"


def _plain(text: str) -> str:
    return _LINKED.sub(r"\g<0>&#8203;", _MARKUP.sub(r"\\\g<0>", printable(text)))


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if len(fence) > 1 else ""
    return f"{fence}{padding}{printable(text)}{padding}{fence}"


def sarif(reply: Row) -> Row:
    rules = list(dict.fromkeys(row["rule"] for row in reply["results"]))
    # GitHub refuses a result with no place, so one about the whole change goes on its first file.
    first = next((each["path"] for each in reply.get("files") or reply.get("definitions") or ()), ".")
    driver = {
        "name": "Librarian",
        "version": version("librarian"),
        "rules": [{"id": rule, "shortDescription": {"text": f"{RULES[rule]}."}} for rule in rules],
    }
    results = [
        {
            "ruleId": row["rule"],
            "ruleIndex": rules.index(row["rule"]),
            "level": _SARIF_LEVELS[row["level"]],
            "message": {"text": _message(row["message"] + (f" Run: {row['command']}" if row["command"] else ""))},
            "locations": [_location(row["path"] or first, row["line"] or 1)],
        }
        for row in reply["results"]
    ]
    notices = [{"level": "note", "message": {"text": _message(f"{g['missing']} {g['action']}")}} for g in reply["gaps"]]
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notices}],
        "results": results,
        "properties": {key: reply[key] for key in ("id", "verdict", "reasons", "axes", "total")},
    }
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _message(text: str) -> str:
    """In SARIF, brackets make a link and braces a placeholder."""
    return re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text)))


def _location(path: str, line: int) -> Row:
    uri = quote(spelled_for_git(path), errors="surrogateescape")
    return {
        "physicalLocation": {"artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"}, "region": {"startLine": line}}
    }
