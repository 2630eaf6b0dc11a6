"""Suggests reviewers for a change: its files' declared owners and experts, excluding its authors."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from librarian.features.review.comparison import Comparison
from librarian.model.confidence import absent
from librarian.model.reply import Reply, Row
from librarian.repositories.declarations import reads
from librarian.repositories.reading import Reading
from librarian.shipped import sql
from librarian.sources.codeowners import CodeOwners

MOST_REVIEWERS = 3
_EXPERT_SHARE = 0.1  # Of what is known of a file, as in the ownership map.
_ESTIMATE = absent(
    "Degree of authorship is an estimate, which has not been checked against who really knows this code."
)


@dataclass(frozen=True)
class Reviewers:
    declared: dict[str, list[str]]  # By path.
    people: list[Row]  # The best first.
    authors: list[str]
    has_history: bool

    @property
    def owners(self) -> list[str]:
        return list(dict.fromkeys(owner for owners in self.declared.values() for owner in owners))

    @property
    def has_expert(self) -> bool:
        return any(one["is_expert"] and not one["is_departed"] for one in self.people)

    def described(self) -> Row:
        is_lacking = self.declared and self.has_history and not self.has_expert
        lack = "No active second expert" if self.authors else "No active expert"
        return {
            "declared": self.owners,
            "reviewers": self.people,
            "authors": self.authors,
            "reviewer_notice": f"{lack} knows these files." if is_lacking else None,
        }


@reads("head", "people", "authorship", "file_roles")
def of_change(comparison: Comparison) -> Reviewers:
    change, text = comparison.change, comparison.change.code_owners
    rules = CodeOwners(text.path, text.text, ".gitlab-ci.yml" in change.base) if text else None
    declared = {
        path: [owner for rule in (rules.rules_for(path) if rules else ()) for owner in rule.owners]
        for path in sorted(comparison.touched)
    }
    return _reviewers(comparison.reading, declared, change.authors)


@reads(of_change, "code_owners")
def of_paths(reading: Reading, paths: Sequence[str]) -> Reviewers:
    declared: dict[str, list[str]] = defaultdict(list, {path: [] for path in paths})
    query = "SELECT path, owners FROM code_owners WHERE list_contains($paths::VARCHAR[], path) ORDER BY line"
    for path, owners in reading.db.tuples(query, paths=list(paths)):
        declared[path] += owners
    return _reviewers(reading, declared, [])


@reads(Comparison, of_change, "ownership")
def owners_of_change(comparison: Comparison, limit: int) -> Reply:
    reading, found = comparison.reading, of_change(comparison)
    paths = [one.path for one in comparison.change.files]
    known = {row["subject"]: row for row in reading.db.rows(sql("queries/history/owners"), subjects=paths[:limit])}
    own = set(reading.db.column(sql("queries/review/addresses"), authors=found.authors))
    rows = []
    for path in paths[:limit]:
        row = known.get(path) or {"subject": path, "kind": "file", "experts": [], "bus_factor": None}
        experts = [one for one in row["experts"] if one["email"].lower() not in own]
        rows.append(row | {"declared": found.declared[path], "experts": experts})
    return reading.reply(
        rows,
        step="ownership",
        total=len(paths),
        confidence=_ESTIMATE,
        gaps=[gap for gap in comparison.gaps() if gap.category == "history"],
        extra=comparison.described() | found.described(),
    )


def _reviewers(reading: Reading, declared: dict[str, list[str]], authors: list[str]) -> Reviewers:
    db = reading.db
    own = {*authors, *db.column(sql("queries/review/addresses"), authors=authors)}
    values = {"paths": list(declared), "authors": sorted(own), "expert_share": _EXPERT_SHARE, "most": MOST_REVIEWERS}
    others = {
        path: [one for one in dict.fromkeys(owners) if one.lower() not in own] for path, owners in declared.items()
    }
    is_whole = db.value("SELECT commit IS NOT NULL AND len(boundary) = 0 AND NOT is_treeless FROM head")
    return Reviewers(others, db.rows(sql("queries/review/reviewers"), **values), authors, bool(is_whole))
