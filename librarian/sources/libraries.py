"""Finds browser libraries that were copied into a repository, by the banners that their releases carry."""

import re
from collections.abc import Iterable, Mapping
from posixpath import basename, dirname

from librarian.sources.roles import ASSET, STATIC_FOLDER

HEAD_CHARACTERS = 1_500  # A banner may follow the project's own licence header.
_README = re.compile(r"readme(?:\.\w+)?", re.I)
_TITLE_CHARACTERS = 300
_COMMENT = re.compile(r"/\*((?>(?:[^*]|\*(?!/))*))|((?:^//.*\n)+)", re.M)
# `Bootstrap v3.4.1` or `autosize 4.0.2`, starting a line. A licence's own version is not the file's.
_RELEASE = re.compile(
    r"^[^\w\n]{0,20}(?:@license )?((?:[^\W\d][\w.-]{0,40} {1,3}){1,4})(?:- )?(?:v\d+\.\d+|\d+\.\d+\.\d+)", re.M
)
_CREDIT = re.compile(r"licen[sc]e|copyright|\(c\)|©|\bMIT\b", re.I)


def telling_files(paths: Iterable[str]) -> list[str]:
    """Those whose heads `copied` needs."""
    return [path for path in paths if _README.fullmatch(path) or _is_static(path) or _is_folders_namesake(path)]


def copied(paths: Iterable[str], heads: Mapping[str, str]) -> set[str]:
    """Static files with another project's banner, and the assets in a folder that is named after such a project."""
    title = _letters("".join(head[:_TITLE_CHARACTERS] for path, head in heads.items() if _README.fullmatch(path)))
    paths, files, folders = set(paths), set(), set()
    for path, head in heads.items():
        name = _letters(_released_as(head))
        if not name or name in title:
            continue
        if _is_static(path):
            files.add(path)
        # With a manifest, it may as well be one of a workspace's own packages.
        if name == _letters(basename(dirname(path))) and f"{dirname(path)}/package.json" not in paths:
            folders.add(f"{dirname(path)}/")
    inside = tuple(folders)
    return files | {path for path in paths if path.startswith(inside) and ASSET.search(path)}


def _released_as(head: str) -> str:
    for comment in _COMMENT.finditer(head):
        if _CREDIT.search(comment[0]):
            for release in _RELEASE.finditer(comment[0]):
                if not re.search(r"licen[sc]e|version|since|gpl", release[1], re.I):
                    return release[1]
    return ""


def _is_static(path: str) -> bool:
    return bool(ASSET.search(path) and STATIC_FOLDER.search(path))


def _is_folders_namesake(path: str) -> bool:
    return bool(ASSET.search(path)) and basename(path).partition(".")[0] == basename(dirname(path))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
