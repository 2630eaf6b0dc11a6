"""Finds a project's required documents, and detects those that are only an unfilled template."""

import posixpath
import re
from collections.abc import Collection, Sequence

from librarian.languages.prose import FORMATS

_ALWAYS, _WHERE_PRESENT = ("README",), ("PRD", "SPEC", "DECISION_LOG")
_FOLDERS = ("", ".github", "docs", "doc", "documentation", "spec", "specs", "design", "control", "control/docs")
_SUFFIXES = (
    *(".md", ".markdown", ".mdown", ".mkd", ".mkdn", ".mdx", ".rst", ".adoc", ".asciidoc", ".org", ".rdoc", ".textile"),
    *(".pod", ".creole", ".mediawiki", ".wiki", ".rmd", ".qmd", ".html", ".txt", ""),
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_LABEL = re.compile(r"^\W*(?:\d+[.)] )?(?:[\w ]{1,30}[*_]*:[*_]* +)?")
_PLACEHOLDER = re.compile(
    r"[\W_]*(?:(?:(?-i:TODO)|tbd|tba|fixme|lorem ipsum|coming soon|fill (?:this|me) in)\b.*)?"
    # A sentence of a finished page can start with these: "Todo lists for teams".
    r"|[\W_]*(?:todo|placeholder(?: text)?|fill in)(?: ?[^\w\s].*)?"
    r"|[\W_]*?(?:\[[^\]]*\]|<[^>=/]*>|\{\{.*\}\})[\W_]*",
    re.I,
)


def required(wanted: Sequence[str] | None, paths: Collection[str]) -> dict[str, str | None]:
    """Each one's name, with its file if there is one. An item of `wanted` is a name such as PRD, or a path."""
    by_key: dict[str, str] = {}
    for path in sorted((path for path in paths if _rank(path)), key=lambda path: (_rank(path), path)):
        by_key.setdefault(_name(path), path)
    if wanted is None:
        return {name: by_key.get(name) for name in (*_ALWAYS, *(name for name in _WHERE_PRESENT if name in by_key))}
    found: dict[str, str | None] = {}
    by_lower_case = {path.lower(): path for path in sorted(paths)}
    for item in dict.fromkeys(posixpath.normpath(each.replace("\\", "/")) for each in wanted):
        exact = item if item in paths else by_lower_case.get(item.lower())
        found[item if _name(item) in found else _name(item)] = exact or (
            None if "/" in item else by_key.get(_name(item))
        )
    return found


def is_bare_template(text: str, language: str | None) -> bool:
    """Headings aside, it has no line of its own, or fewer of those than of placeholders."""
    text, form = _COMMENT.sub("", text), FORMATS.get(language or "")
    sources = [block.source for block in form.blocks(text) if block.kind != "heading"] if form else [text]
    lines = [line.strip() for source in sources for line in source.split("\n") if re.search(r"\w|\.\.\.|…", line)]
    unfilled = sum(any(_PLACEHOLDER.fullmatch(each[:300]) for each in (line, _LABEL.sub("", line))) for line in lines)
    return not lines or unfilled > len(lines) - unfilled


def _name(path: str) -> str:
    stem, suffix = posixpath.splitext(posixpath.basename(path))
    return (
        re.sub(r"[- ]", "_", stem if suffix.lower() in _SUFFIXES else stem + suffix)
        .upper()
        .replace("DECISIONLOG", "DECISION_LOG")
    )


def _rank(path: str) -> tuple[int, int] | None:
    folder, suffix = posixpath.dirname(path).lower(), posixpath.splitext(path)[1].lower()
    return (_FOLDERS.index(folder), _SUFFIXES.index(suffix)) if folder in _FOLDERS and suffix in _SUFFIXES else None
