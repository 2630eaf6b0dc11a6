"""Tells which files a JavaScript runner's config takes. A config is code, so only its literal values are read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import dirname, join, normpath

from librarian.features.test_selection.code import Code, is_under

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|(?P<text>"(?>(?:[^"\\\n]|\\.)*)"?|'(?>(?:[^'\\\n]|\\.)*)'?|`[^`]*+`?)"""
    r"|(?<=[:,\[ ])/(?P<regex>(?>(?:[^/\\\n]|\\.){1,200}))/|[\w$]+|[\[\]{}():,;]",
    re.S,
)
_GLOB_PART = re.compile(r"\*\*/|\*\*|[?*+@!]?\(|\[[^\]]{1,50}\]|.", re.S)
_GLOB_MEANINGS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_DEEPEST = 20  # Keys within keys that are kept for a value.
_NAMED = r"\.(?:test|spec)\.\w+$"
_USUAL = {"jest": r"/__tests__/|[./](?:test|spec)\.\w+$", "vitest": _NAMED, "playwright": _NAMED, "angular": _NAMED}

Value = tuple[tuple[str, ...], str, bool]  # The keys above it, its text, and whether it is a regular expression.


@dataclass(frozen=True)
class Reach:
    """The files that a runner takes. Patterns are regular expressions for `/` and a path."""

    folders: tuple[str, ...]
    taken: tuple[str, ...]
    left: tuple[str, ...] = ()

    def takes(self, code: Code, path: str) -> bool:
        return (
            any(is_under(path, folder) for folder in self.folders)
            and any(path in (found if (found := code.matching(each)) is not None else [path]) for each in self.taken)
            and not any(path in (code.matching(each) or ()) for each in self.left)
        )


def reach_of(code: Code, runner: str, config: str, folder: str, is_component: bool = False) -> Reach:
    """`folder` is where the runner starts. `config` is empty if there is none."""
    values = list(literals(code.text(config)))
    if config.endswith("package.json"):
        values = [value for value in values if value[0][:1] == ("jest",)]
    home = dirname(config) if config and runner in ("jest", "playwright") else folder
    # Each project has patterns of its own, perhaps in another file, so any usual name may be taken and none is left.
    has_projects = bool(re.search(r"\b(?:projects|workspace)\b[\"']?\s*[:,]", code.text(config)))

    def under(*keys: str) -> list[str]:
        return [text for above, text, _ in values if above[-len(keys) :] == keys]

    def globs(*keys: str, start: str) -> list[str]:
        found = [(text, is_regex) for above, text, is_regex in values if above[-len(keys) :] == keys]
        return [text if is_regex else glob_pattern(text, start) for text, is_regex in found if text[:1] != "!"]

    folders, taken, left = [home], list[str](), list[str]()
    if runner == "jest":
        root = within(home, *(under("rootDir")[:1] if not has_projects else ()))
        folders = [within(root, each.replace("<rootDir>", ".")) for each in under("roots")] or [root]
        taken = globs("testMatch", start=root) + under("testRegex")
        anchor = "^" + re.escape(f"/{root}".rstrip("/"))
        left = [each.replace("<rootDir>", anchor) for each in under("testPathIgnorePatterns")]
        left += [glob_pattern(each[1:], root) for each in under("testMatch") if each[:1] == "!"]
    elif runner == "vitest":
        root = within(home, *((under("test", "dir") or under("test", "root"))[:1] if not has_projects else ()))
        folders, taken, left = [root], globs("test", "include", start=root), globs("test", "exclude", start=root)
    elif runner == "playwright":
        folders = [within(home, each) for each in under("testDir")] or folders
        taken = [each.replace("^/", "/", 1) for each in globs("testMatch", start="")]
        left = [each.replace("^/", "/", 1) for each in globs("testIgnore", start="")]
    elif runner == "angular":
        folders = [join(home, "src"), join(home, "projects")]
    elif runner == "cypress":
        usual = "**/*.cy.*" if is_component else "cypress/e2e/**/*.cy.*"
        usual = "cypress/integration/**" if config.endswith("cypress.json") else usual
        taken = globs("component" if is_component else "e2e", "specPattern", start=home) or [glob_pattern(usual, home)]
    if has_projects and runner in _USUAL:
        folders, taken, left = folders if runner == "playwright" else [home], [*taken, _USUAL[runner]], []
    return Reach(tuple(folders), tuple(taken or [_USUAL.get(runner, "")]), tuple(left))


def within(folder: str, path: str = ".") -> str:
    joined = normpath(join(folder, path))
    return "" if joined == "." else joined


def literals(text: str) -> Iterator[Value]:
    """Each string and regular expression in JavaScript or JSON, but for the keys."""
    tokens = [found for found in _TOKEN.finditer(text) if not found[0].startswith(("//", "/*"))]
    keys = [""]  # The current key within each open bracket.
    for number, found in enumerate(tokens):
        token = found[0]
        if number + 1 < len(tokens) and tokens[number + 1][0] == ":" and token not in ("]", ")", "}"):
            keys[-1] = token.strip("\"'")
        elif token in ("[", "{", "("):
            keys.append("")
        elif token in ("]", "}", ")"):
            del keys[max(1, len(keys) - 1) :]
        elif token in (",", ";"):
            keys[-1] = ""
        elif found["regex"] or found["text"]:
            value = found["regex"] or re.sub(r"\\(.)", r"\1", token[1:-1]).replace("${__dirname}", ".")
            yield tuple(filter(None, keys[-_DEEPEST:])), value, bool(found["regex"])


def glob_pattern(glob: str, folder: str) -> str:
    """A glob with braces and extended groups, as a regular expression for `/` and a path."""
    parts, closers = list[str](), list[str]()
    for part in _GLOB_PART.findall(within(folder, glob.replace("<rootDir>", "."))[len(folder) :].lstrip("/")):
        if part.endswith("(") or part == "{":
            # RE2 cannot say "not", so `!(a)` takes any name.
            parts.append("(?:[^/]*|" if part == "!(" else "(?:")
            closers.append(")" + part[:-1].strip("@!"))
        elif closers and part in (")", "}"):
            parts.append(closers.pop())
        elif closers and part in ("|", ","):
            parts.append("|")
        else:
            parts.append(_GLOB_MEANINGS.get(part) or (part.replace("[!", "[^") if len(part) > 1 else re.escape(part)))
    return f"^{re.escape(join('/', folder, ''))}{''.join(parts + closers)}(?:/|$)"
