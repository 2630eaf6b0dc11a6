"""A setting that is renamed where it is defined and not where it is read, or the other way round."""

import re
from collections import defaultdict
from collections.abc import Iterator

from librarian.features.review.findings import Finding
from librarian.features.review.seams.lines import Lines, successor
from librarian.features.review.seams.sites import loses_site
from librarian.model.entity import Role
from librarian.model.reply import Row
from librarian.shipped import sql
from librarian.store.database import Database

_HOLDS_SETTINGS = re.compile(r"(?i)settings|config|compose|(?:^|[/.])env\b|Dockerfile|application[^/]*$|\.properties$")
_KEY = re.compile(r"""^[\s#-]*(?:(?:export|ENV|ARG)\s+)?["']?([A-Za-z_][\w.-]*)["']?\s*[:=]""")
_FALLS_BACK = re.compile(r"getattr\(|hasattr\(|\.get\(|\?\?|\|\|")


def may_be_lost(lines: Lines) -> bool:
    """A file of settings loses a key that is still named somewhere, or code no longer reads one."""
    changes = (change for path, change in lines.changes.items() if _HOLDS_SETTINGS.search(path))
    keys = {key for change in changes for key in _keys(lines.removed(change)) - _keys(lines.added(change))}
    return any(lines.naming(keys)) or loses_site(lines.comparison, r"settings?(?:_\w+)?")


def _keys(lines: dict[int, str]) -> set[str]:
    return {found[1] for text in lines.values() if (found := _KEY.match(text))}


def stale(lines: Lines, base: Database) -> Iterator[Finding]:
    old, new = base.rows(sql("queries/review/setting_places")), lines.head.rows(sql("queries/review/setting_places"))
    yield from _still_read(lines, old, new)
    yield from _still_set(lines, old, new)


def _still_read(lines: Lines, old: list[Row], new: list[Row]) -> Iterator[Finding]:
    """A constant in a module of settings is often named like its variable, and one can go while the other stays."""
    given, now = (_by_name(places, is_read=False) for places in (old, new))
    for read in (one for one in old if one["operation"] == "read" and one["name"] in given):
        name, word = read["name"], re.split(r"[.:]", read["name"])[-1]
        if not any(one["path"] in lines.changes for one in given[name]):
            continue
        if not (line := lines.standing(read["path"], read["line"])) or word not in line.statement:
            continue
        of_module = re.search(rf"(?:settings\.|config\[.){re.escape(name)}\b", line.text) and line.path.endswith(".py")
        before, after = (
            [one for one in each[name] if not of_module or one["path"].endswith(".py")] for each in (given, now)
        )
        if after or not before or any(lines.standing(one["path"], one["line"]) for one in before):
            continue
        path = before[0]["path"]
        removed, added = (_keys(side(lines.changes[path])) for side in (lines.removed, lines.added))
        if word in added:
            continue
        instead = successor(word, removed - added, added - removed)
        has_default = read["value"] is not None or _FALLS_BACK.search(line.text)
        is_needed = (of_module or read["category"] == "key") and not has_default
        if instead or is_needed:
            doubt = "" if is_needed and instead else "it may have a default, or be set outside"
            said = f"Reads the setting {name}, which is gone from {path}"
            yield line.finding(said, instead and name.removesuffix(word) + instead, doubt)


def _still_set(lines: Lines, old: list[Row], new: list[Row]) -> Iterator[Finding]:
    """Only where code reads another variable in its place. One that nothing needs does no harm."""
    read, now = (_by_name(places, is_read=True) for places in (old, new))
    unread = read.keys() - now.keys()
    lost, come = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for names, others, by_path in ((read, now, lost), (now, read, come)):
        for name in names.keys() - others.keys():
            by_path[names[name][0]["path"]].append(name)
    for one in old:
        if one["operation"] != "read" and one["category"] == "environment" and one["name"] in unread:
            name, path = one["name"], read[one["name"]][0]["path"]
            change, line = lines.changes.get(path), lines.standing(one["path"], one["line"])
            is_named = change and any(name in re.findall(r"\w+", text) for text in lines.added(change).values())
            if line and change and not is_named and (instead := successor(name, lost[path], come[path])):
                yield line.finding(f"Sets {name}, which {path} no longer reads", instead, "another program may read it")


def _by_name(places: list[Row], is_read: bool) -> dict[str, list[Row]]:
    """The places outside tests that read each setting, or those that give it a value."""
    found = defaultdict(list)
    for one in places:
        if (one["operation"] == "read") == is_read and one["role"] != Role.TEST:
            found[one["name"]].append(one)
    return found
