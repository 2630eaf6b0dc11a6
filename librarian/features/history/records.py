"""Extracts decisions, changelog entries, planned tasks and agent instructions from documents."""

import re
from collections.abc import Callable, Iterator
from posixpath import dirname
from typing import NamedTuple

from librarian.features.history.messages import CHANGELOG, GIVES_REASON, shortened
from librarian.languages.prose import FORMATS

_PAGE = r"\.(?:md|mdx|markdown|rst|txt)$"
_KINDS = {
    "instructions": re.compile(
        r"(?:^|/)(?:(?:AGENTS?|CLAUDE|GEMINI)(?:\.local)?\.md|\.(?:cursor|windsurf|cline)rules|\.cursor/rules/.+\.mdc?"
        r"|\.claude/(?:rules/.+|CLAUDE)\.md|\.github/(?:copilot-instructions|instructions/.+\.instructions)\.md)$"
    ),
    "changelog": CHANGELOG,
    "decision": re.compile(
        rf"(?:^|/)(?:(?:adrs?|decisions|decision[-_]records|rfcs)/(?:.*/)?(?!readme|index|.*template)|adr[-_]?\d)[^/]*{_PAGE}",
        re.I,
    ),
    "design": re.compile(
        rf"(?:^|/)(?:(?:design|architecture|proposals)/.*|design|architecture|internals|rationale){_PAGE}", re.I
    ),
    "plan": re.compile(rf"(?:^|/)(?:roadmap|todo|backlog|milestones)(?:{_PAGE}|$)", re.I),
    "page": re.compile(rf"^(?!\.git).*{_PAGE}", re.I),  # Under .github and .gitlab, checklists are forms to fill in.
}
_BULLET = re.compile(r"[ \t]*[-*+][ \t]+")
_CHECKBOX = re.compile(r"\[([ xX])\][ \t]+")
_PLAN_HEADING = re.compile(r"\b(?:road ?map|to-?do|backlog|planned|milestones?)\b", re.I)
_RELEASE = re.compile(r"\d+\.\d+[\w.-]*|unreleased|latest changes", re.I)
_CODE = re.compile(r"`~?([\w./-]{3,200}?)(?:\(\))?`|\]\(([\w./-]{3,200})[)#]")
_ISSUE = re.compile(r"(?<![\w/&])#(\d{1,9})\b")
_STATUS_FIELD = re.compile(r"^[ \t*_|:-]{0,8}status[*_ ]{0,4}[:|][*_ \t\"']*(\w.*)", re.I | re.M)
_SUCCESSOR = re.compile(
    r"(?:super[sc]eded|replaced)[ -]by[:*_ \t]*(?:\[[^\]\n]{0,200}\]\(([^)\s]+)\)|([^\s\"']+(?: \d+)?))", re.I
)
_SCOPE_FIELD = re.compile(r"^(?:globs|applyTo|paths):[ \t]*(.*(?:\n[ \t]*- .*)*)", re.M)
_TOOL_FOLDER = re.compile(r"(?:^|/)\.(?:github|cursor|claude)(?:/.*)?$")


class Record(NamedTuple):
    kind: str
    line: int
    end_line: int
    title: str | None
    status: str | None
    successor: str | None
    text: str
    mentions: list[str]
    issue: int | None = None


class _Passage(NamedTuple):
    line: int
    end_line: int
    source: str
    headings: tuple[str, ...]
    is_item: bool


def kind_of(path: str) -> str | None:
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(path)), None)


def find_records(path: str, text: str) -> list[Record]:
    kind = kind_of(path)
    if kind == "instructions":
        return [_instructions(path, text)]
    if kind == "page" and "[ ]" not in text and "[x]" not in text.lower():
        return []
    form = "markdown" if path.lower().endswith((".md", ".mdx", ".markdown")) else "restructuredtext"
    parts, plain = list(passages(form, text)), FORMATS[form].plain
    if kind == "decision":
        return list(_decision(text, parts, plain))
    found = []
    for each in parts:
        title, status, source = each.headings[-1] if each.headings else None, None, each.source
        box = _CHECKBOX.match(source) if each.is_item else None
        if kind == "changelog" and each.is_item:
            own, title = kind, next((m[0] for h in reversed(each.headings) if (m := _RELEASE.search(h))), None)
        elif (kind == "plan" and each.is_item) or (box and any(map(_PLAN_HEADING.search, each.headings))):
            own, status = "task", "done" if (box and box[1] != " ") or source.startswith("~~") else "open"
            source = source[box.end() :] if box else source
        elif kind == "design" and GIVES_REASON.search(" ".join(source.split())):
            own = kind
        else:
            continue
        issue = _ISSUE.search(source)
        said = shortened(plain(source)), _mentions(source), issue and int(issue[1])
        found.append(Record(own, each.line, each.end_line, title, status, None, *said))
    return found


def passages(form: str, text: str) -> Iterator[_Passage]:
    """Paragraphs and list items, each with the headings above it."""
    lines, above = text.split("\n"), dict[int, str]()
    for block in FORMATS[form].blocks(text):
        if block.kind == "heading":
            above = {level: title for level, title in above.items() if level < block.level}
            above[block.level] = FORMATS[form].plain(block.source)
        elif block.kind == "paragraph" or (block.kind == "markup" and _BULLET.match(block.source)):
            headings = tuple(above.values())
            if form == "markdown":
                yield _Passage(
                    block.line, block.end_line, block.source, headings, bool(_BULLET.match(lines[block.line - 1]))
                )
                continue
            # In reStructuredText and plain text, one block may hold many items.
            starts = [
                n for n in range(block.line, block.end_line + 1) if n == block.line or _BULLET.match(lines[n - 1])
            ]
            for start, end in zip(starts, [*starts[1:], block.end_line + 1], strict=True):
                source = "\n".join(lines[start - 1 : end - 1])
                bullet = _BULLET.match(source)
                yield _Passage(start, end - 1, source[bullet.end() :] if bullet else source, headings, bool(bullet))


def _decision(text: str, passages: list[_Passage], plain: Callable[[str], str]) -> Iterator[Record]:
    def under(heading: str) -> list[_Passage]:
        return [each for each in passages if each.headings and re.fullmatch(heading, each.headings[-1], re.I)]

    field = _STATUS_FIELD.search(text)
    standing = field[1] if field else " ".join(each.source for each in under("status"))
    status, successor = re.search(r"[A-Za-z]+", standing), _SUCCESSOR.search(standing) or _SUCCESSOR.search(text[:2000])
    prose = [each for each in passages if not each.is_item and not re.match(r"\W*\w+\W*: ", each.source)]
    for quoted in (under(r"(?:\d\W+)?decision(?: outcome)?") or under("summary|proposal") or prose or passages)[:1]:
        yield Record(
            "decision",
            quoted.line,
            quoted.end_line,
            quoted.headings[0] if quoted.headings else None,
            "superseded" if successor else status and status[0].lower(),
            successor and (successor[1] or successor[2]).rstrip(".,"),
            shortened(plain(quoted.source)),
            _mentions(text),
        )


def _instructions(path: str, text: str) -> Record:
    """It governs its folder, or the patterns in its front matter."""
    front, _, rest = text[4:].partition("\n---") if text.startswith("---\n") else ("", "", text)
    field = _SCOPE_FIELD.search(front)
    patterns = re.findall(r"(?:[^\s,\"'\[\]{}]|\{[^{}]*\})+", field[1].replace("- ", " ")) if field else []
    summary = next((line.strip("# \t") for line in rest.split("\n") if line.strip("#- \t")), "")
    scope = patterns or [_TOOL_FOLDER.sub("", dirname(path)) or "."]
    return Record("instructions", 1, max(1, text.count("\n")), None, None, None, shortened(summary), scope)


def _mentions(source: str) -> list[str]:
    """Names and paths set as code, and the targets of relative links."""
    return sorted({re.sub(r"^(?:\.{0,2}/)+|^\.(?=\w+\.)", "", code or link) for code, link in _CODE.findall(source)})
