"""Finds the code that names what the graph lacks: a data file, or a file or definition that is gone."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, join, normpath, splitext

from librarian.features.test_selection.code import Code
from librarian.features.test_selection.ties import Tie, stem
from librarian.shipped import sql

_COMMENT = re.compile(r"\s*(?://|/\*|\* |# )")
_NAMED_FOR_A_CLASS = (".java", ".kt", ".cs", ".php", ".scala", ".swift")  # Its package uses it with no import.
_FOLDER_MODULES = ("index", "__init__", "mod")
_NO_FOLDERS = ("", ".", "..", "@", "~", "#", "crate", "self", "super")


def naming_definition(code: Code, name: str) -> list[Tie]:
    """A function with a parameter of that name means its own."""
    parameter = re.compile(rf"[(,]\s*(?:\w+ )?\$?{re.escape(name)}\s*[:,)=]")

    def is_hidden(node: str) -> bool:
        part = code.parts.get(node)
        return bool(part and part.is_function and parameter.search(code.lines(part.path, part.line, part.line)))

    return [tie for tie in _mentions(code, name, _word(name), "still mentions") if not is_hidden(tie.source)]


def naming_folder(code: Code, name: str) -> list[Tie]:
    return _mentions(code, name, rf"""["'/]{re.escape(name)}["'/]""", "names the folder of")


def naming_file(code: Code, path: str) -> list[Tie]:
    """`users/route.ts` does not name `teams/route.ts`."""
    name, folders = basename(path), path.split("/")[:-1]
    is_shared = any(basename(each) == name and each != path for each in code.files)
    parent = re.escape(folders[-1]) if folders else ""
    # Where files share the name, a folder written before it must be this one's.
    start = rf"(?:(?<![\w\]]/)|(?<={parent}/))" if is_shared and parent else r"(?<!\w/)" if is_shared else ""
    return _mentions(code, name, start + _word(name), "refers to")


def importing(code: Code, path: str) -> list[Tie]:
    """The imports of a file that is gone. Its name alone, such as `route`, is also an ordinary word."""
    if path.endswith(_NAMED_FOR_A_CLASS) and stem(path)[:1].isupper():
        return naming_definition(code, stem(path))
    module = dirname(path) if stem(path) in _FOLDER_MODULES else splitext(path)[0]
    rows = code.db.tuples(sql("queries/test_selection/imports_holding"), text=basename(module)) if module else []
    found = {
        importer: line
        for importer, line, written, name in rows
        if _means(importer, written, module) or (path.endswith(".py") and _means(importer, f"{written}.{name}", module))
    }
    return [Tie(importer, "still imports", line) for importer, line in found.items()]


def _means(importer: str, written: str, module: str) -> bool:
    if written.startswith(("./", "../")):
        target = normpath(join(dirname(importer), written))
        return module in (target, splitext(target)[0], target.removesuffix("/index"))
    parts = re.split(r"/" if "/" in written else r"::|[.\\]", re.sub(r"\.[cm]?[jt]sx?$", "", written))
    parts = [part for part in parts if part not in _NO_FOLDERS]
    # An alias, such as `@shop/api`, stands for folders of other names.
    tail = parts[-2:] if len(parts) > 2 or written[:1] not in "@$~#" else parts[-1:]
    return bool(tail) and module.split("/")[-len(tail) :] == tail


def _word(name: str) -> str:
    return rf"(?<![\w-]){re.escape(name)}(?![\w-])"


def _mentions(code: Code, name: str, pattern: str, verb: str) -> list[Tie]:
    def places() -> Iterator[tuple[str, int]]:
        for holder in code.db.column(sql("queries/test_selection/files_holding"), text=name):
            for node, line in code.matches(holder, re.compile(pattern)):
                if not _COMMENT.match(code.lines(holder, line, line)):
                    yield node, line

    return [Tie(node, verb, line) for node, line in dict(places()).items()] if name else []
