"""`impact --diff`: what a change did to entities, what it broke and forgot, and what else it reaches."""

from dataclasses import replace
from typing import Literal

from librarian.features.impact.impact import MOST_TARGETS, impact
from librarian.features.review.broken import broken
from librarian.features.review.changes.entities import EntityChange
from librarian.features.review.comparison import Comparison
from librarian.features.review.findings import Finding, in_order
from librarian.features.review.forgotten import forgotten
from librarian.features.review.public import PublicApi
from librarian.model.confidence import absent
from librarian.model.defeater import Defeater
from librarian.model.reply import Reply, Row
from librarian.repositories.declarations import reads
from librarian.repositories.masked_lines import with_masks_said
from librarian.shipped import sql

_EVERYTHING = 1_000_000
_BY_RULES = absent("Found by name resolution, whose precision is measured only for calls.")
_ENTITY = ("id", "name", "kind", "path", "line", "end_line")


@reads(broken, forgotten, impact)
def impact_of_change(comparison: Comparison, by: Literal["entity", "file"], limit: int) -> Reply:
    reading, api = comparison.reading, PublicApi(comparison)
    damage, roots = in_order(broken(comparison)), changed_ids(comparison, with_added=False)
    key = "path" if by == "file" else "id"
    rows = {row[key]: row for row in _broken_rows(comparison, damage, by)}
    reply = reading.reply([], step="change_impact")
    doubts = []
    if roots:
        asked = [f"{reading.repository.root}/{each}" for each in roots[:MOST_TARGETS]]
        reply = impact(reading, asked, by, None, _EVERYTHING)
        done = comparison.touched if by == "file" else {*comparison.touched, *changed_ids(comparison, with_added=True)}
        for row in reply.results:
            if row[key] in rows:
                rows[row[key]]["reasons"] += row["reasons"]
            elif row[key] not in done:
                rows[row[key]] = row | {"breaks": None}  # The change has been judged, and did not break it.
    if left := roots[MOST_TARGETS:]:
        said = f"Only the first {MOST_TARGETS} changes are followed, so {len(left):,} were not."
        doubts.append(Defeater("coverage_gap", "medium", left[0], said))
    extra = {
        "changes": [_described(one, api) for one in comparison.entities],
        "broken": [one.row() for one in damage],
        "forgotten": [one.row() for one in in_order(forgotten(comparison, api))],
    }
    reply = replace(
        reply,
        results=list(rows.values())[:limit],
        total=len(rows),
        # That one of many changed entities has no known users is no news.
        defeaters=(*(one for one in reply.defeaters if one.kind != "coverage_gap" or len(roots) == 1), *doubts),
        gaps=tuple(comparison.gaps()),
        next=(),
        extra=comparison.described() | extra,
    )
    return with_masks_said(reading.db, reply)


def changed_ids(comparison: Comparison, with_added: bool) -> list[str]:
    """In the head. A file stands for itself where it changed and none of its definitions did."""
    changes = sorted(comparison.entities, key=lambda one: one.how in ("body", "added"))
    ids = [each for one in changes if one.new and (with_added or one.how != "added") for each in one.new.ids]
    with_entities = {place.file.path for one in changes for place in (one.old, one.new) if place}
    files = [one for one in comparison.change.files if one.new and (with_added or one.old)]
    ids += [one.path for one in files if one.path not in with_entities]
    known = set(
        comparison.reading.db.column("SELECT id FROM entities WHERE id IN (SELECT unnest($ids::VARCHAR[]))", ids=ids)
    )
    return [each for each in dict.fromkeys(ids) if each in known]


def _broken_rows(comparison: Comparison, damage: list[Finding], by: str) -> list[Row]:
    db, rows = comparison.reading.db, dict[str, Row]()
    targets_at = {(one.path, one.line): one.target for one in comparison.breaks}
    for one in damage:
        if one.rule != "syntax":
            place = (
                {"path": one.path}
                if by == "file"
                else db.rows(sql("queries/repositories/entity_at"), path=one.path, line=one.line)[0]
            )
            role = db.value("SELECT role FROM files WHERE path = $path", path=one.path)
            row = rows.setdefault(
                str(place.get("id") or one.path),
                {key: place[key] for key in _ENTITY if key in place}
                | {"role": role, "of": targets_at.get((one.path or "", one.line or 0)), "depth": 1, "breaks": "now"}
                | {"reasons": [], "evidence": [], "confidence": _BY_RULES},
            )
            row["reasons"] += [one.message] if one.message not in row["reasons"] else []
            row["evidence"].append({"kind": "span", "path": one.path, "line": one.line, "end_line": one.line})
    return list(rows.values())


def _described(change: EntityChange, api: PublicApi) -> Row:
    """A removed entity has the place that it had in the base."""
    place, definition = change.latest, change.latest.definition
    return {
        "change": change.how,
        "id": place.id,
        "name": definition.name,
        "kind": definition.kind,
        "path": place.file.path,
        "line": definition.line,
        "old_id": change.old and change.old.id,
        "before": change.before or None,
        "after": change.after or None,
        "detail": change.detail or None,
        "public": api.has(change),
    }
