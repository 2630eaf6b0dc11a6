"""Finds contributing guides, style guides and design notes, and splits them into passages to embed."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname

from librarian.text import lines_of

PASSAGE_WORDS = 40  # With its heading, about the 64 tokens that are embedded of a text.
_FEWEST_WORDS = 6  # Less is a caption or a link.

_PROSE = re.compile(r"\.(?i:md|mdx|markdown|rst|adoc|asciidoc|rdoc|org|txt)$|^[A-Z_-]+$")
_TOPIC = re.compile(
    r"contribut|style|convention|guideline|standards|principle|philosoph|design|architect|decision|\badrs?\b|govern"
    r"|polic(?:y|ies)|conduct|security|releas(?:ing|e[-_ ]?(?:process|proc|guide|check))|maintain|maintenance|hacking"
    r"|\bdevel|\bdev\b|compatib|versioning|review|triag"
)
_RECORD = re.compile(
    r"change-?(?:log|s\b)|^history|^news|release[-_ ]?notes|licen[sc]e|^copying|^notice|^authors|^contributors|^backers"
    r"|^credits|^thanks|^codeowners|^version\b|template"
)
_HEADING = re.compile(r"\s{0,3}(?:#{1,6}|={1,6})\s+(\w.*)")
_UNDERLINE = re.compile(r"([=~^*+#-])\1{2,}\s*")
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_MARKUP = re.compile(r"\]\([^)\s]{0,500}\)|<[^<>]{0,500}>|https?://\S+|[`*\[\]|]")
_SENTENCE_END = re.compile(r"(?<=[.!?:])\s+")


def is_guide(path: str, role: str) -> bool:
    """Prose that is named for a topic of process or design, or that lies where a newcomer looks first."""
    folder, name = dirname(path), basename(path)
    if role in ("test", "generated", "vendored") or not _PROSE.search(name) or (role == "config" and "." in name):
        return False
    if _RECORD.search(name.lower()) or _RECORD.search(basename(folder).lower()):
        return False
    return folder in ("", ".github", ".gitlab") or bool(_TOPIC.search(path.lower()))


def passages(text: str) -> Iterator[tuple[int, str]]:
    """Each with the line on which its paragraph starts. A passage is whole sentences, after their heading."""
    for line, heading, paragraph in _paragraphs(lines_of(text)):
        words: list[str] = []
        for sentence in map(str.split, _SENTENCE_END.split(_MARKUP.sub("", paragraph))):
            if len(words) >= _FEWEST_WORDS and len(words) + len(sentence) > PASSAGE_WORDS:
                yield line, _passage(heading, words)
                words = []
            words += sentence
        if len(words) >= _FEWEST_WORDS:
            yield line, _passage(heading, words)


def _passage(heading: str, words: list[str]) -> str:
    body = " ".join(words[: 2 * PASSAGE_WORDS])
    return f"{heading}: {body}" if heading else body


def _paragraphs(lines: list[str]) -> Iterator[tuple[int, str, str]]:
    """Each item of a list is one. Fenced code is left out."""
    heading, is_fenced, start = "", False, 0
    held: list[str] = []
    for number, (line, below) in enumerate(zip([*lines, ""], [*lines, "", ""][1:], strict=True), 1):
        is_fence = line.lstrip().startswith("```")
        is_fenced ^= is_fence
        marked = _HEADING.match(line)
        title = marked[1] if marked else line.strip() if _UNDERLINE.fullmatch(below) else ""
        is_prose = bool(line.strip()) and not (is_fence or is_fenced or title or _UNDERLINE.fullmatch(line))
        if held and (not is_prose or _ITEM.match(line)):
            yield start, heading, " ".join(held)
            held = []
        if title and not is_fenced:
            heading = _MARKUP.sub("", title)[:80].strip()
        elif is_prose:
            start = start if held else number
            held.append(line)
