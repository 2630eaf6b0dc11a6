"""The paragraphs of a document, each with its page or section: text, Markdown, reStructuredText, HTML, PDF and EPUB."""

import io
import logging
import posixpath
import re
import zipfile
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import unquote

from librarian.analysis.library.content import MOST_BYTES
from librarian.languages.prose import FORMATS
from librarian.sources import documents
from librarian.text import decode, is_binary, lines_of

MOST_PAGES = 3_000
_PROSE = {".md": "markdown", ".markdown": "markdown", ".mdx": "markdown", ".rst": "restructuredtext"}
_HTML = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype\s+html|html)\b", re.I | re.S
)
_BLOCKS = frozenset("p div li dt dd tr pre blockquote section article table ul ol figcaption hr body".split())  # noqa: SIM905
_UNREAD = frozenset({"script", "style", "nav", "title", "template", "svg", "noscript"})
_HEADINGS = frozenset(f"h{level}" for level in range(1, 7))
_LONGEST_HEADING = 120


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
    elif suffix in _PROSE:
        found = list(_prose(decode(data), _PROSE[suffix]))
    else:
        is_html = suffix in (".html", ".htm", ".xhtml") or _HTML.match(data[:2000])
        found = _html(decode(data)) if is_html else list(_plain(decode(data)))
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


def _prose(text: str, language: str) -> Iterator[Paragraph]:
    form, section = FORMATS[language], ""
    for block in form.blocks(text):
        if block.kind == "heading":
            section = form.plain(block.source)[:_LONGEST_HEADING]
        else:
            yield Paragraph(block.source, section, None, block.line, block.end_line)


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[Paragraph] = []
        self._parts: list[str] = []
        self._section, self._unread = "", 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._unread += tag in _UNREAD
        if tag in _BLOCKS | _HEADINGS:
            self.end_paragraph()
        elif tag in ("br", "td", "th"):
            self._parts.append(" ")

    def handle_endtag(self, tag: str) -> None:
        self._unread = max(0, self._unread - (tag in _UNREAD))
        if tag in _HEADINGS and not self._unread:
            self._section, self._parts = " ".join("".join(self._parts).split()).strip("¶# ")[:_LONGEST_HEADING], []
        elif tag in _BLOCKS:
            self.end_paragraph()

    def handle_data(self, data: str) -> None:
        if not self._unread:
            self._parts.append(data)

    def end_paragraph(self) -> None:
        self.found.append(Paragraph("".join(self._parts), self._section))
        self._parts = []


def _html(text: str) -> list[Paragraph]:
    page = _Page()
    try:
        page.feed(text)
        page.close()
    except AssertionError as error:  # How the parser refuses a malformed declaration.
        raise Unreadable(f"its HTML is malformed ({str(error)[:100]})") from error
    page.end_paragraph()
    return page.found


def _pdf(data: bytes) -> list[Paragraph]:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It warns of every quirk that it has coped with.
    try:
        pages = pypdf.PdfReader(io.BytesIO(data)).pages
        texts = [page.extract_text() for page in pages] if len(pages) <= MOST_PAGES else None
    except Exception as error:  # Damage shows as nearly any kind of error.
        raise Unreadable(f"the PDF is damaged or encrypted ({str(error)[:100]})") from error
    if texts is None:
        raise Unreadable(f"it has over {MOST_PAGES:,} pages")
    return [Paragraph(re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", text), page=page) for page, text in enumerate(texts, 1)]


def _epub(data: bytes) -> list[Paragraph]:
    """Its chapters, in reading order."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as book:
            room = MOST_BYTES

            def text_of(name: str) -> str:
                nonlocal room
                if (room := room - book.getinfo(name).file_size) < 0:
                    raise Unreadable(f"it unpacks to over {MOST_BYTES:,} bytes")
                return decode(book.read(name))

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
