"""`impact`: what else will need to change, from dependents in the graph and from the co-change model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from librarian.errors import BadInput
from librarian.features.code.calls import caller_doubts, callers
from librarian.features.impact.dependents import MOST_FOLLOWED, Dependent, dependents
from librarian.languages.semantics import words
from librarian.model.confidence import Confidence, absent
from librarian.model.defeater import Defeater
from librarian.model.gap import Gap
from librarian.model.reply import Reply, Row
from librarian.repositories import targets
from librarian.repositories.declarations import reads
from librarian.repositories.reading import FRAMEWORK_GAPS, Reading
from librarian.shipped import sql
from librarian.text import counted

MOST_TARGETS = 200
_MOST_CHAINS = 2  # Given as reasons for one file.
_MOST_DOUBTED = 10  # Entities. The doubts of each take a scan of the unresolved files' text.
_GAPS = ("impact", "history", "language", "parsing", *FRAMEWORK_GAPS)
_ENTITY = ("id", "name", "kind", "path", "line", "end_line")
_SAID_BY_CHAINS = ("calls it", "imports it", "uses it", "only weak signs")
_CONFIG_AMONG = "SELECT count(*) FROM files WHERE role = 'config' AND list_contains($paths, path)"
_BY_NAME = words("calls imports exports uses extends implements overrides renders requests reads writes") | {
    "uses the type"
}
_UNLISTED = absent("It depends on the target, but no probability is known for this pair of files.")


@reads(callers, "inheritance", "shared_types", "change_impact", "impact_pairs", gaps=_GAPS)
def impact(
    reading: Reading, asked: Sequence[str], by: Literal["entity", "file"], within: str | None, limit: int
) -> Reply:
    roots, doubts = resolve_targets(reading, asked, within)
    reached, unfollowed = dependents(reading, [root["id"] for root in roots])
    files = sorted({root["path"] for root in roots})
    pairs = {row["path"]: row for row in reading.db.rows(sql("queries/impact/likeliest_pairs"), paths=files)}
    whole = {root["id"] for root in roots if root["kind"] == "file"}

    has_config = bool(reading.db.value(_CONFIG_AMONG, paths=files))

    def nearness(each: Dependent) -> tuple[bool, bool, int]:
        return each.root in whole, not each.entity["confident"], len(each.chain)

    groups: dict[str, list[Dependent]] = defaultdict(list)
    for each in sorted(reached, key=nearness):
        groups[each.entity["path" if by == "file" else "id"]].append(each)
    reached_files = {each.entity["path"] for each in reached}
    entries = [(group[0].entity, group) for group in groups.values()]
    entries += [(pair, []) for path, pair in pairs.items() if path not in reached_files]

    def order(entry: tuple[Row, list[Dependent]]) -> tuple[object, ...]:
        # The chance is of whole files, so for a part of one the graph knows better, and leads.
        entity, group = entry
        near = nearness(group[0]) if group else (True, True, 0)
        chance = pairs[entity["path"]]["chance"] if entity["path"] in pairs else float(entity["path"] in files)
        # A lock file changes with every kind of commit, but follows only from a manifest.
        is_idle = not group and entity["role"] == "generated" and not has_config
        return is_idle, (True,) if near[0] else near, -chance, near, entity["path"], entity["line"], entity["id"]

    rows = [_row(entity, group, pairs.get(entity["path"]), by) for entity, group in sorted(entries, key=order)[:limit]]
    used = {via for each in reached for via in each.entity["all_via"]}
    doubts += _doubts(reading, roots, used, unfollowed)
    gaps = reading.gaps(_GAPS, about=files)
    if new := reading.db.column(sql("queries/impact/unpaired_files"), paths=files):
        missing = "No prediction is made for a file that is uncommitted, over 1 MB, or the only file."
        gaps.append(Gap("impact", "medium", tuple(new), missing, "git commit, then librarian refresh"))
    return reading.reply(
        rows,
        step="change_impact",
        total=len(entries),
        needs_calls=True,
        defeaters=doubts,
        gaps=gaps,
        next=[reading.command("references", roots[0]["id"])],
        extra={"definitions": [{key: root[key] for key in _ENTITY} for root in roots]},
    )


def resolve_targets(reading: Reading, asked: Sequence[str], within: str | None) -> tuple[list[Row], list[Defeater]]:
    if not 0 < len(asked) <= MOST_TARGETS:
        raise BadInput(f"Give 1 to {MOST_TARGETS} targets, not {len(asked):,}")
    roots, doubts = dict[str, Row](), []
    for target in dict.fromkeys(asked):
        found = targets.in_graph(reading, target, within)
        roots |= {root["id"]: root for root in found[: targets.MOST_DEFINITIONS]}
        if len(found) > targets.MOST_DEFINITIONS:
            said = f"{targets.MOST_DEFINITIONS} of its {len(found):,} definitions are followed. Narrow it with --path."
            doubts.append(Defeater("coverage_gap", "medium", target, said))
    return list(roots.values()), doubts


def _row(entity: Row, group: list[Dependent], pair: Row | None, by: str) -> Row:
    nearest = [each for each in group if len(each.chain) == len(group[0].chain)]
    chains = [each for each in nearest if each.entity["kind"] != "file"][:_MOST_CHAINS] or group[:1]
    reasons = [each.reason for each in chains]
    if by == "file" and len(group) > len(chains) + 1:
        reasons.append(f"{len(group):,} places in it are reached")
    evidence = [
        {"kind": "span", "path": link["path"], "line": link["site"], "end_line": link["site"]}
        for link in (chains[0].chain if chains else [])
    ]
    if pair:
        # What the pair says of the graph is about the whole file, and the chains say it more exactly.
        reasons += [each for each in pair["reasons"] if not (group and each.startswith(_SAID_BY_CHAINS))]
        evidence += [pointer for pointer in pair["evidence"] if not group or pointer["kind"] == "commit"]
    return {
        **{key: entity[key] for key in (("path",) if by == "file" else _ENTITY)},
        "role": entity["role"],
        "of": group[0].root if group else entity["subject"],
        "depth": len(group[0].chain) if group else None,
        "breaks": "if_renamed" if any(map(_names_its_root, group)) else None,
        "reasons": reasons,
        "evidence": evidence,
        "confidence": Confidence(**pair["confidence"]) if pair else _UNLISTED,
    }


def _names_its_root(one: Dependent) -> bool:
    """Whether it surely refers to the target itself by name, which the client of a handler does not."""
    row = one.entity
    return not one.through and row["confident"] and row["member"] == one.root and row["tie"] in _BY_NAME


def _doubts(reading: Reading, roots: list[Row], used: set[str], unfollowed: int) -> Iterator[Defeater]:
    for root in roots:
        if root["id"] not in used:
            said = "No use outside the targets was found. Reflection, a framework or other repositories may use it."
            yield Defeater("coverage_gap", "medium", root["id"], said)
    for root in roots[:_MOST_DOUBTED]:
        yield from caller_doubts(reading, root, root["id"] in used)
    if unchecked := roots[_MOST_DOUBTED:]:
        said = f"Not checked for unresolved calls: {counted(len(unchecked), 'definition')}, starting with this one."
        yield Defeater("coverage_gap", "low", unchecked[0]["id"], said)
    if unfollowed:
        said = f"Only {MOST_FOLLOWED} dependents are followed per depth, so {unfollowed:,} were not. There may be more."
        yield Defeater("coverage_gap", "medium", roots[0]["id"], said)
