"""Extracts paragraphs, with their page or section, from text, Markdown, reStructuredText, HTML, PDF and EPUB."""

import io
import logging
import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import accumulate, groupby
from typing import NamedTuple
from urllib.parse import unquote

from librarian.languages.prose import FORMATS
from librarian.sources import documents
from librarian.store.library_file.content import MOST_BYTES
from librarian.text import decode, is_binary, lines_of

MOST_PAGES = 3_000
_MOST_TEXT_BYTES = 15_000_000  # More would not fit the passages that a document may have, and is slow to parse.
_PROSE = {".md": "markdown", ".markdown": "markdown", ".mdx": "markdown", ".rst": "restructuredtext"}
_HTML = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype\s+html|html)\b", re.I | re.S
)
_BLOCKS = frozenset(
    "p div li dt dd tr pre blockquote section article table ul ol figcaption hr body header main footer aside caption"  # noqa: SIM905
    " summary details figure".split()
)
_UNREAD = frozenset({"script", "style", "nav", "title", "template", "svg", "noscript"})
_HEADINGS = frozenset(f"h{level}" for level in range(1, 7))
_LONGEST_HEADING = 120
# A PDF has only lines. These are a numbered heading, the start of a chapter, and a line of the table of contents.
_NUMBERED = re.compile(r"(\d{1,3}(?:\.\d{1,3}){1,4})\.? +[^a-z\d\s].{0,90}(?<![.,;])")
_CHAPTER = re.compile(r"(?:Chapter|Appendix|Annex|Part) ([\dA-Z]{1,4})(?:[.:]? [^a-z\s].{0,90}(?<![.,;]))?")
_LEADER = re.compile(r"(?:\. ?){5} ?[\divx]{1,5}$")


class Unreadable(ValueError):
    """Its message completes "The document cannot be read: ..."."""


class Paragraph(NamedTuple):
    text: str
    section: str = ""
    page: int | None = None
    line: int | None = None
    end_line: int | None = None


def paragraphs(data: bytes, name: str) -> list[Paragraph]:
    """The format is told from the content, and among kinds of text from the name's ending."""
    if len(data) > MOST_BYTES:
        raise Unreadable(f"it is over {MOST_BYTES:,} bytes")
    suffix = posixpath.splitext(name)[1].lower()
    if data.lstrip().startswith(b"%PDF-"):
        found = _pdf(data)
    elif data.startswith(b"PK\x03\x04"):
        found = _epub(data)
    elif is_binary(data):
        raise Unreadable("it is not text, HTML, PDF or EPUB")
    elif suffix in (".html", ".htm", ".xhtml") or (suffix not in _PROSE and _HTML.match(data[:2000])):
        found = _html(decode(data))
    elif len(data) > _MOST_TEXT_BYTES:
        raise Unreadable(f"it has over {_MOST_TEXT_BYTES:,} bytes of text")
    else:
        found = list(_prose(decode(data), _PROSE[suffix]) if suffix in _PROSE else _plain(decode(data)))
    if not (found := [each for each in found if each.text.strip()]):
        raise Unreadable("it has no text. A scan needs OCR first")
    return found


def _plain(text: str) -> Iterator[Paragraph]:
    block: list[str] = []
    for number, line in enumerate([*lines_of(text), ""], 1):
        if line.strip():
            block.append(line)
        elif block:
            yield Paragraph("\n".join(block), line=number - len(block), end_line=number - 1)
            block = []


class _Outline:
    """Names sections. A heading that recurs, such as "Purpose", says little, so its parent's comes with it."""

    def __init__(self) -> None:
        self._open: list[tuple[int, str]] = []
        self._sections = [("", "")]  # Each heading, after its parent.
        self._held: list[tuple[int, Paragraph]] = []

    def add_heading(self, level: int, text: str) -> None:
        self._open = [each for each in self._open if each[0] < level]
        self._sections.append((self._open[-1][1] if self._open else "", text[:_LONGEST_HEADING]))
        self._open.append((level, text[:_LONGEST_HEADING]))

    def add(self, paragraph: Paragraph) -> None:
        self._held.append((len(self._sections) - 1, paragraph))

    def paragraphs(self) -> list[Paragraph]:
        words = [heading.lstrip("0123456789. ") for _, heading in self._sections]
        counts = Counter(words)
        names = [
            f"{parent}, {heading}" if parent and counts[own] > 1 else heading
            for (parent, heading), own in zip(self._sections, words, strict=True)
        ]
        return [paragraph._replace(section=names[number]) for number, paragraph in self._held]


def _prose(text: str, language: str) -> list[Paragraph]:
    form, outline = FORMATS[language], _Outline()
    for block in form.blocks(text):
        if block.kind == "heading":
            outline.add_heading(block.level, form.plain(block.source))
        else:
            outline.add(Paragraph(block.source, line=block.line, end_line=block.end_line))
    return outline.paragraphs()


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.outline = _Outline()
        self._parts: list[str] = []
        self._unread, self._in_heading = 0, False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._unread += tag in _UNREAD
        if tag in _BLOCKS | _HEADINGS and not (self._in_heading and tag == "div"):
            self.end_paragraph()
            self._in_heading = tag in _HEADINGS
        elif tag in ("br", "td", "th"):
            self._parts.append(" ")

    def handle_endtag(self, tag: str) -> None:
        self._unread = max(0, self._unread - (tag in _UNREAD))
        self._in_heading &= tag not in _HEADINGS
        if tag in _HEADINGS and not self._unread:
            self.outline.add_heading(int(tag[1]), " ".join("".join(self._parts).split()).strip("¶# "))
            self._parts = []
        elif tag in _BLOCKS and not (self._in_heading and tag == "div"):
            self.end_paragraph()

    def handle_data(self, data: str) -> None:
        if not self._unread:
            self._parts.append(data)

    def end_paragraph(self) -> None:
        self.outline.add(Paragraph("".join(self._parts)))
        self._parts = []


def _html(text: str) -> list[Paragraph]:
    page = _Page()
    try:
        page.feed(text)
        page.close()
    except AssertionError as error:  # How the parser refuses a malformed declaration.
        raise Unreadable(f"its HTML is malformed ({str(error)[:100]})") from error
    page.end_paragraph()
    return page.outline.paragraphs()


def _pdf(data: bytes) -> list[Paragraph]:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It warns of every quirk that it has coped with.
    try:
        pages = pypdf.PdfReader(io.BytesIO(data)).pages
        if len(pages) > MOST_PAGES:
            raise Unreadable(f"it has over {MOST_PAGES:,} pages")
        # Pages may share one stream, so a small file can hold hours of drawing.
        sizes = (0 if (drawing := page.get_contents()) is None else len(drawing.get_data()) for page in pages)
        if any(size > MOST_BYTES for size in accumulate(sizes)):
            raise Unreadable(f"it unpacks to over {MOST_BYTES:,} bytes")
        texts = [page.extract_text() for page in pages]
    except Unreadable:
        raise
    except Exception as error:  # Damage shows as nearly any kind of error.
        raise Unreadable(f"the PDF is damaged or encrypted ({str(error)[:100]})") from error
    found: list[Paragraph] = []
    for (page, section), lines in groupby(_sectioned(texts), key=lambda each: each[:2]):
        text = re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", "\n".join(line for *_, line in lines))
        # A heading, perhaps on two lines, with a subheading straight after it is no passage by itself.
        above = found[-1].text.split("\n") if found and found[-1].page == page else []
        if 0 < len(above) <= 2 and section.startswith(f"{above[0]}, "):
            text = f"{found.pop().text}\n{text}"
        found.append(Paragraph(text, section, page))
    return found


def _sectioned(pages: list[str]) -> Iterator[tuple[int, str, str]]:
    """Each line with its page and section. A heading such as "Purpose" says little, so its parent's comes with it."""
    headings, section = dict[tuple[int, ...], str](), ""
    for page, text in enumerate(pages, 1):
        for line in map(str.strip, text.split("\n")):
            if _LEADER.search(line[-30:]):
                continue
            if found := _NUMBERED.fullmatch(line):
                *parent, last = map(int, found[1].split("."))
                # Or it is a figure or a version that starts a line. One heading before it may have been missed.
                if last == 1 or any((*parent, last - back) in headings for back in (1, 2)):
                    headings[(*parent, last)] = line
                    section = ", ".join(filter(None, [headings.get(tuple(parent)), line]))
            elif (found := _CHAPTER.fullmatch(line)) and found[1] != section.partition(".")[0]:  # Not a page's header.
                section = ""
            yield page, section, line


def _epub(data: bytes) -> list[Paragraph]:
    """Its chapters, in reading order."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as book:
            room = MOST_BYTES

            def text_of(name: str) -> str:
                nonlocal room
                if (room := room - book.getinfo(name).file_size) < 0:
                    raise Unreadable(f"it unpacks to over {MOST_BYTES:,} bytes")
                if is_binary(data := book.read(name)) and name.lower().endswith(("html", "htm", "xml")):
                    raise Unreadable("its chapters are encrypted")
                return "" if is_binary(data) else decode(data)

            opening = next(documents.from_xml(text_of("META-INF/container.xml")).iter("rootfile")).attrib["full-path"]
            package, folder = documents.from_xml(text_of(opening)), posixpath.dirname(opening)
            files = {item.attrib["id"]: unquote(item.attrib["href"]) for item in package.iter("item")}
            chapters = [files[each.attrib["idref"]] for each in package.iter("itemref")]
            return [
                each._replace(section=each.section or posixpath.basename(chapter))
                for chapter in chapters
                for each in _html(text_of(posixpath.normpath(posixpath.join(folder, chapter))))
            ]
    except Unreadable:
        raise
    except Exception as error:  # Zip, zlib and XML each have errors of their own.
        raise Unreadable(f"it is not a readable EPUB ({str(error)[:100]})") from error
