"""The headings of a page, as definitions. Each spans its section, and its key is the anchor that links use."""

import re
from collections import Counter

from librarian.languages.facts import Definition, FileFacts
from librarian.languages.prose import FORMATS, Block, Format
from librarian.text import lines_of

HEADING = "heading"
_LONGEST_NAME = 200
_LONGEST_DOC = 600  # A paragraph of about a hundred words.
_PARAGRAPHS_TRIED = 5  # Badges and logos come first on many pages, and have no text.
_CUSTOM_ANCHOR = re.compile(r"\{ ?#([\w-]+) ?\}$")


def outline(language: str, text: str) -> FileFacts:
    """The file's doc is its title and first paragraph."""
    form, last_line = FORMATS[language], len(lines_of(text))
    sections: list[tuple[Block, list[Block]]] = []
    paragraphs: list[Block] = []
    for block in form.blocks(text):
        if block.kind == "heading":
            sections.append((block, []))
        elif block.kind == "paragraph":
            paragraphs.append(block)
            if sections:
                sections[-1][1].append(block)
    definitions: list[Definition] = []
    open_sections: list[tuple[int, int]] = []  # Level, and place in `definitions`.
    seen: Counter[str] = Counter()
    for heading, body in sections:
        custom = _CUSTOM_ANCHOR.search(heading.source)
        name = form.plain(_CUSTOM_ANCHOR.sub("", heading.source))[:_LONGEST_NAME]
        if not name:
            continue
        while open_sections and open_sections[-1][0] >= heading.level:
            at = open_sections.pop()[1]
            definitions[at] = definitions[at]._replace(end_line=max(definitions[at].line, heading.start_line - 1))
        slug = custom[1] if custom else anchor(name) or HEADING
        seen[slug] += 1
        key = slug if seen[slug] == 1 else f"{slug}#{seen[slug]}"
        parent = definitions[open_sections[-1][1]].key if open_sections else None
        open_sections.append((heading.level, len(definitions)))
        place = (heading.line, heading.start_line, max(last_line, heading.line))
        definitions.append(Definition(key, name, HEADING, parent, *place, "", _summary(form, body), "public", 0))
    doc = [*(definition.name for definition in definitions[:1]), _summary(form, paragraphs)]
    return FileFacts(definitions=tuple(definitions), doc="\n\n".join(filter(None, doc)))


def anchor(name: str) -> str:
    """As GitHub and GitLab make it."""
    return re.sub(r"[^\w -]", "", name.lower()).replace(" ", "-")


def _summary(form: Format, paragraphs: list[Block]) -> str:
    texts = (form.plain(block.source) for block in paragraphs[:_PARAGRAPHS_TRIED])
    return next((text for text in texts if any(map(str.isalpha, text))), "")[:_LONGEST_DOC]
