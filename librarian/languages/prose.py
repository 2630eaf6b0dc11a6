"""Reads Markdown and reStructuredText as a sequence of blocks: headings, paragraphs and code."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from librarian.text import lines_of

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\n(?=[\w\"'#])(.{0,20000}?)\n\1[ \t]*(?=\n|\Z)", re.S)
_FRONT_TITLE = re.compile(r"^title[ \t]*[:=][ \t]*[\"']?([^\n]*?)[\"']?$", re.M)
_HTML_HEADING = re.compile(r"<h([1-6])\b[^<>]*>(.{1,1000}?)</h\1>", re.S | re.I)
_TAG = re.compile(r"<[^<>]*>")
_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1+")
_SHORTEST_LOOSE_UNDERLINE = 4  # Docutils accepts an underline shorter than its title only from this length.
_LITERAL_OPENER = re.compile(
    r"\.\. (?:code|code-block|sourcecode|doctest|testcode|testoutput|raw|math|parsed-literal)::|(?!\.\. ).*::$"
)
_RST_MARKUP = re.compile(r"(?::[\w:.+-]{1,40}:)?(``?)[~!]?([^`]{1,300}?)(?:\s+<[^<>`]{1,500}>)?\1_{0,2}|\*\*")
_LONGEST_PLAIN = 2000  # Characters of a block that are turned into plain text. A summary needs no more.


class Block(NamedTuple):
    kind: Literal["heading", "paragraph", "markup", "code"]  # Markup is HTML, a directive or a link definition.
    start_line: int
    line: int  # Of its text, which in a heading may come after an overline.
    end_line: int
    source: str
    level: int = 0


def markdown_blocks(text: str) -> Iterator[Block]:
    if front := _FRONT_MATTER.match(text):
        length = front[0].count("\n")
        if title := _FRONT_TITLE.search(front[2]):
            line = 2 + front[2].count("\n", 0, title.start())
            yield Block("heading", 1, line, length + 1, title[1], 1)
        text = "\n" * length + text[front.end() :]
    tokens = _markdown(inline=False).parse(text)
    for at, token in enumerate(tokens):
        if not token.map:
            continue
        first, last = token.map[0] + 1, token.map[1]
        if token.type == "heading_open" and token.level == 0:
            yield Block("heading", first, first, last, tokens[at + 1].content, int(token.tag[1]))
        elif token.type in ("paragraph_open", "heading_open"):
            yield Block("paragraph", first, first, last, tokens[at + 1].content)
        elif token.type in ("fence", "code_block"):
            yield Block("code", first, first + (token.type == "fence"), last, token.content)
        elif token.type == "definition":
            yield Block("markup", first, first, last, f"[{token.meta['label']}](<{token.meta['url']}>)")
        elif token.type == "html_block" and not token.content.lstrip().startswith("<!--"):
            if found := _HTML_HEADING.search(token.content):
                line = first + token.content.count("\n", 0, found.start())
                yield Block("heading", line, line, line, _TAG.sub("", found[2]).strip(), int(found[1]))
            yield Block("markup", first, first, last, token.content)


def markdown_plain(source: str) -> str:
    """Without emphasis, link targets, images and tags."""
    (inline,) = _markdown(inline=True).parseInline(source[:_LONGEST_PLAIN])
    breaks = {"softbreak": " ", "hardbreak": " "}
    parts = (t.content if t.type in ("text", "code_inline") else breaks.get(t.type, "") for t in inline.children or ())
    return " ".join("".join(parts).split())


def rst_blocks(text: str) -> Iterator[Block]:
    """A heading's level is the order in which its style of adornment first appears."""
    lines = [line.rstrip() for line in lines_of(text)]
    styles: dict[tuple[str, bool], int] = {}
    at, literal_indent = 0, None
    while at < len(lines):
        if not lines[at]:
            at += 1
            continue
        indent = len(lines[at]) - len(lines[at].lstrip())
        if title := _rst_title(lines, at):
            name, underline = title
            level = styles.setdefault((lines[underline][0], name > at), len(styles) + 1)
            yield Block("heading", at + 1, name + 1, underline + 1, lines[name].strip(), level)
            at, literal_indent = underline + 1, None
            continue
        end = next((number for number in range(at, len(lines)) if not lines[number]), len(lines))
        source = "\n".join(lines[at:end])
        if (literal_indent is not None and indent > literal_indent) or source.lstrip().startswith(">>>"):
            yield Block("code", at + 1, at + 1, end, source)
        else:
            is_markup = indent or source.startswith(("..", "|")) or re.match(r":[\w -]+:(\s|$)|\W+$", source)
            yield Block("markup" if is_markup else "paragraph", at + 1, at + 1, end, source)
            opens = _LITERAL_OPENER.match(lines[at].lstrip()) or _LITERAL_OPENER.match(lines[end - 1].lstrip())
            literal_indent = indent if opens else None
        at = end


def rst_plain(source: str) -> str:
    return " ".join(_RST_MARKUP.sub(lambda found: found[2] or "", source[:_LONGEST_PLAIN]).split())


class Format(NamedTuple):
    blocks: Callable[[str], Iterator[Block]]
    plain: Callable[[str], str]


FORMATS = {"markdown": Format(markdown_blocks, markdown_plain), "restructuredtext": Format(rst_blocks, rst_plain)}


def _rst_title(lines: list[str], at: int) -> tuple[int, int] | None:
    """The places of the title and its underline, if a title starts here."""
    first, second, third = (*lines[at : at + 3], "", "")[:3]
    if _ADORNMENT.fullmatch(first):
        return (at + 1, at + 2) if second and third == first and not _ADORNMENT.fullmatch(second) else None
    is_long_enough = len(second) >= min(len(first), _SHORTEST_LOOSE_UNDERLINE)
    return (at, at + 1) if not first[0].isspace() and _ADORNMENT.fullmatch(second) and is_long_enough else None


@cache
def _markdown(inline: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"inline_definitions": True})
    return parser if inline else parser.disable("inline")
