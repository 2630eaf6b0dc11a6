"""A setting that is renamed where it is defined and not where it is read, or the other way round."""

import re
from collections import defaultdict
from collections.abc import Iterator

from librarian.features.review.findings import Finding
from librarian.features.review.seams.lines import Lines, successor
from librarian.features.review.seams.sites import loses_site
from librarian.model.entity import Role
from librarian.model.reply import Row
from librarian.store.database import Database

_HOLDS_SETTINGS = re.compile(r"(?i)settings|config|compose|(?:^|[/.])env\b|Dockerfile|application[^/]*$|\.properties$")
_KEY = re.compile(r"""^[\s#-]*(?:(?:export|ENV|ARG)\s+)?["']?([A-Za-z_][\w.-]*)["']?\s*[:=]""")
_PLACES = """SELECT name, category, operation, path, line, value, role
    FROM setting_places JOIN files USING (path) WHERE operation <> 'mention' ORDER BY ALL"""
_FALLS_BACK = re.compile(r"getattr\(|hasattr\(|\.get\(|\?\?|\|\|")


def may_be_lost(lines: Lines) -> bool:
    """A file of settings loses a key that is still named somewhere, or code no longer reads one."""
    changes = (change for path, change in lines.changes.items() if _HOLDS_SETTINGS.search(path))
    keys = {key for change in changes for key in _keys(lines.removed(change)) - _keys(lines.added(change))}
    return any(lines.naming(keys)) or loses_site(lines.comparison, r"settings?(?:_\w+)?")


def _keys(lines: dict[int, str]) -> set[str]:
    return {found[1] for text in lines.values() if (found := _KEY.match(text))}


def stale(lines: Lines, base: Database) -> Iterator[Finding]:
    old, new = base.rows(_PLACES), lines.head.rows(_PLACES)
    names = {one["name"] for one in old}
    come: dict[str, set[str]] = defaultdict(set)
    for one in new:
        if one["name"] not in names:
            come[one["path"]].add(one["name"])
    for is_read in (False, True):
        before, after = (_by_name(places, is_read) for places in (old, new))
        lost = {name: places for name, places in before.items() if name not in after}
        for one in old:
            if one["name"] not in lost or (one["operation"] == "read") == is_read:
                continue
            line, path = lines.standing(one["path"], one["line"]), lost[one["name"]][0]["path"]
            name, word = one["name"], re.split(r"[.:]", one["name"])[-1]
            change = lines.changes.get(path)
            if not line or not change or word not in line.statement:
                continue
            siblings = (each for each, places in lost.items() if places[0]["path"] == path)
            # A framework's key is in the table only once code reads it.
            written = _keys(lines.added(change)) - _keys(lines.removed(change)) if not is_read else set()
            instead = successor(name, siblings, come[change.path] or {name.removesuffix(word) + key for key in written})
            # The settings of a framework leave the table with their last reader, and are still defined.
            if any(word in re.findall(r"[\w-]+", text) for text in lines.added(change).values()):
                continue
            if is_read and instead and one["category"] == "environment":
                yield line.finding(f"Sets {name}, which {path} no longer reads", instead, "another program may read it")
            elif not is_read and not lines.standing(path, lost[name][0]["line"]):
                has_default = one["value"] is not None or _FALLS_BACK.search(line.text)
                is_key = one["category"] == "key"
                if instead or (is_key and not has_default):
                    doubt = "" if is_key and instead and not has_default else "it may have a default, or be set outside"
                    yield line.finding(f"Reads the setting {name}, which is gone from {path}", instead, doubt)


def _by_name(places: list[Row], is_read: bool) -> dict[str, list[Row]]:
    """The places outside tests that read each setting, or those that give it a value."""
    found = defaultdict(list)
    for one in places:
        if (one["operation"] == "read") == is_read and one["role"] != Role.TEST:
            found[one["name"]].append(one)
    return found
