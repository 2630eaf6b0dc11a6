"""Finds JSON, TOML and YAML files that no longer parse, and conflict markers in any text."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import NamedTuple

from librarian.features.review.changes.files import FileChange
from librarian.features.review.comparison import Comparison
from librarian.features.review.findings import Finding, Level
from librarian.model.entity import Role
from librarian.sources.documents import MAX_NESTING, plain_json
from librarian.text import decode

_FORMATS = {"json": "JSON", "jsonc": "JSON", "toml": "TOML", "yaml": "YAML", "yml": "YAML"}
_STRICT_JSON = ("package.json", "package-lock.json", "composer.json")
_TAKES_COMMENTS = re.compile(
    r"(?i)\.jsonc$|(?:^|/)\.(?:vscode|devcontainer|zed)/|(?:^|/)(?:\.[^/]*|(?:[jt]sconfig|appsettings|launchSettings|deno"
    r"|biome|turbo|nx|project|angular|rush|typedoc|tslint|cspell|renovate|api-extractor|devcontainer|global)[^/]*)\.json$"
)
_TEMPLATED = re.compile(r"(?m)^[ \t-]*\{[{%#]|<%")
_PLACEHOLDER = re.compile(r"(?<!\$)\{\{|\{%")
_MARKER = re.compile(r"(<{7}|>{7})(?: \S.*)?")


class Problem(NamedTuple):
    line: int | None
    description: str


def damaged(comparison: Comparison) -> Iterator[Finding]:
    for change in comparison.change.files:
        if change.new and comparison.role(change.new) != Role.VENDORED:
            # A test's sample may be broken on purpose.
            is_sample = comparison.role(change.new) == Role.TEST
            yield from [*_conflict(comparison, change, is_sample)] or _unparsed(comparison, change, is_sample)


def _conflict(comparison: Comparison, change: FileChange, is_sample: bool) -> Iterator[Finding]:
    """A line of `=======` alone is also how a heading is underlined."""
    old, new = (
        [(at, found[1]) for at, text in enumerate(side.lines if side else (), 1) if (found := _MARKER.fullmatch(text))]
        for side in (change.old, change.new)
    )
    lines = change.latest.lines
    is_page = change.path.endswith((".md", ".mdx", ".rst", ".adoc"))
    is_whole = len({marker for _, marker in new}) == 2 and "=======" in lines
    if len(new) <= len(old) or (old and is_page) or not (is_whole or any(len(lines[at - 1]) > 7 for at, _ in new)):
        return
    first = new[0][0]
    is_fenced = is_page and sum(text.startswith(("```", "~~~")) for text in lines[:first]) % 2
    parses = any(pair.new and pair.new.path == change.path and pair.new.semantics and not pair.new.facts.problems
                 for pair in comparison.pairs)  # fmt: skip
    is_quoted = old or is_fenced or parses or (is_sample and not change.old)
    level: Level = "block" if is_whole and not is_quoted else "review"
    yield Finding(level, "conflict", change.path, first, "A conflict marker is left here. Finish the merge.")


def _unparsed(comparison: Comparison, change: FileChange, is_sample: bool) -> Iterator[Finding]:
    form, path = _FORMATS.get(change.path.rpartition(".")[2].lower()), change.path
    if not form or (is_sample and not change.old):
        return
    # Masking a secret can change whether a text parses, so this reads the bytes. It shows none of them.
    sides = [(path, comparison.change.head[path])]
    sides += [(change.old.path, comparison.change.base[change.old.path])] if change.old else []
    new, *old = (None if isinstance(one, str) else decode(one) for one in comparison.change.versions.read(sides))
    if new is None or None in old or _TEMPLATED.search(new) or (not old and not new.strip()):
        return
    is_strict = path.rpartition("/")[2] in _STRICT_JSON
    was_plain = old and not problem_in(old[0] or "", form) and not _TAKES_COMMENTS.search(path)
    takes_comments = not (is_strict or was_plain)
    problem = problem_in(new, form, takes_comments)
    if not problem or (old and problem_in(old[0] or "", form, takes_comments)):
        return
    if _PLACEHOLDER.search(new) and (not old or "templates/" in path):
        return
    # Other parsers of TOML and YAML take more than these do, and some readers of JSON take comments.
    is_sure = form == "JSON" and not is_sample and (is_strict or (old and problem_in(new, form, True)))
    message = f"It is not valid {form}: {problem.description}."
    yield Finding("block" if is_sure else "review", "syntax", path, problem.line, message)


def problem_in(text: str, form: str, takes_comments: bool = False) -> Problem | None:
    try:
        if form == "YAML":
            return _in_yaml(text)
        if form == "TOML":
            tomllib.loads(text)
        else:
            json.loads(plain_json(text) if takes_comments else text)
    except json.JSONDecodeError as error:
        return Problem(error.lineno, error.msg.removesuffix(" at").removesuffix(" starting"))
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"\(at line (\d+)", str(error))
        return Problem(int(line[1]) if line else None, re.split(r" \(at | \('", str(error))[0])
    except (RecursionError, ValueError):  # Past a limit of this parser, in depth or in a number's digits.
        return None
    return None


def _in_yaml(text: str) -> Problem | None:
    """Events only, so that any tag is taken and no alias is expanded."""
    import yaml

    depth = 0
    try:
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                break
    except yaml.MarkedYAMLError as error:
        return Problem(error.problem_mark.line + 1 if error.problem_mark else None, error.problem or "it is cut short")
    except yaml.YAMLError:
        return Problem(None, "it has a character that is not allowed")
    return None
