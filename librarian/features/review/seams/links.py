"""Code that still names a template or a task that is gone, and templates that still use a member that is."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename

from librarian.features.review.findings import Finding
from librarian.features.review.seams.lines import Line, Lines, has_word
from librarian.features.review.seams.sites import loses_site, lost_names
from librarian.frameworks.wiring.links import LinkRule
from librarian.model.entity import ID_SEPARATOR
from librarian.store.database import Database

_TEMPLATE = r"(?i)(?:^|/)(?:templates?|views?)/|\.(?:html?|erb|haml|slim|jinja2?|j2|tmpl|gohtml|cshtml|blade\.php)$"
# A project's copy overrides a package's, which is used again once the copy is gone.
_OVERRIDE = re.compile(r"/(?:admin|registration|account|socialaccount|rest_framework|devise|kaminari|vendor)/")
_STRING = re.compile(r"""["'`]([\w.:/-]+)["'`]""")
_LINKS = "SELECT path, line, source, target, rule FROM framework_links ORDER BY ALL"


def may_be_lost(lines: Lines) -> bool:
    if any(re.search(_TEMPLATE, path) or "/commands/" in path for path in lines.gone):
        return True
    if loses_site(lines.comparison, "task|queue_worker|command|template_function"):
        return True
    names = lost_names(lines.comparison)
    modules = {_stem(path) for path in lines.gone if path.endswith(".py")}
    return any(
        re.search(_TEMPLATE, line.path)
        or any(not (names | modules).isdisjoint(one.split(".")) for one in _STRING.findall(line.text) if "." in one)
        for line in lines.naming(names | modules)
    )


def stale(lines: Lines, base: Database) -> Iterator[Finding]:
    now: dict[tuple[str, int], set[str]] = defaultdict(set)
    for path, number, _, target, _ in lines.head.tuples(_LINKS):
        now[path, number].add(target)
    fates = {one.old.id: one.new for one in lines.comparison.entities if one.old and one.how != "added"}
    edited = {one.old.id for one in lines.comparison.entities if one.old}
    links = [one for one in base.tuples(_LINKS) if one[3].partition(ID_SEPARATOR)[0] in lines.changes]
    query = "SELECT id FROM entities WHERE id IN (SELECT unnest($ids::VARCHAR[]))"
    kept = set(lines.head.column(query, ids=sorted({one[3] for one in links})))
    for path, number, source, target, rule in links:
        if (target in kept and rule != LinkRule.TASK) or not (line := lines.standing(path, number)):
            continue
        targets, heir = now[line.path, line.number], fates.get(target)
        file, _, key = target.partition(ID_SEPARATOR)
        name, instead = key.rpartition(".")[2], heir.definition.name if heir and target not in kept else None
        if rule == LinkRule.TEMPLATE and file in lines.gone:
            yield from _template(lines, line, file, targets, is_edited=source in edited)
        elif rule in (LinkRule.IN_TEMPLATE, LinkRule.TEMPLATE_NAME):
            is_bound = any(one.endswith((f".{name}", f":{name}")) for one in targets)
            if has_word(line.text, name) and not is_bound and not _may_have(lines, target):
                doubt = "only the name matches" if rule == LinkRule.TEMPLATE_NAME else ""
                yield line.finding(f"Uses {key}, which is gone", instead, doubt)
        elif rule in (LinkRule.TASK, LinkRule.HOOK) and not targets:
            yield from _by_string(lines, line, file, name, instead, is_kept=target in kept)


def _template(lines: Lines, line: Line, path: str, targets: set[str], is_edited: bool) -> Iterator[Finding]:
    stem, moved = _stem(path).lstrip("_"), lines.gone[path]
    # Rails renders the template that is named like the action.
    is_spelled = has_word(line.statement, stem) and not line.text.lstrip().startswith("def ")
    if moved in targets or any(_stem(one).lstrip("_") == stem for one in targets):
        return
    if is_spelled or not (is_edited or (targets and not moved)):
        doubt = "a package may have one of that name" if _OVERRIDE.search(path) and not moved else ""
        doubt = doubt or ("" if is_spelled else "the name is not written out here")
        yield line.finding(f"Renders {path}, which {f'moved to {moved}' if moved else 'is deleted'}", None, doubt)


def _may_have(lines: Lines, target: str) -> bool:
    """Its type still has the name from an ancestor, or its file by an import."""
    changes = (one for one in lines.comparison.entities if one.old and one.old.id == target)
    return any(one.is_still_bound or lines.comparison.is_inherited(one) for one in changes)


def _by_string(lines: Lines, line: Line, file: str, name: str, new: str | None, is_kept: bool) -> Iterator[Finding]:
    """A task goes by its function's dotted name, by its file's, or by a string where it is declared."""
    change = lines.changes[file]
    removed, added = (_STRING.findall("\n".join(one.values())) for one in (lines.removed(change), lines.added(change)))
    for string in _STRING.findall(line.statement):
        is_declared = string in removed and string not in added
        is_derived = not is_kept and string.rpartition(".")[2] in (name, _stem(file)) and string not in added
        if is_declared or is_derived:
            come, moved = sorted(set(added) - set(removed)), lines.gone.get(file)
            instead = come[0] if is_declared and len(come) == 1 else new if new != name else None
            yield line.finding(f"Names {string}, which is gone from {file}", instead or (moved and _stem(moved)))
            return


def _stem(path: str) -> str:
    return basename(path).partition(".")[0]
