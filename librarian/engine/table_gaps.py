"""The gap categories that apply to each table. Maps declare theirs in their SQL headers instead."""

from collections.abc import Iterable

_PARSED = ("entities", "imports", "resolutions", "comments", "function_bodies", "sites")

# For each category of gap, the first tables that it leaves incomplete. The tables that read those inherit it.
FIRST_TABLES: dict[str, tuple[str, ...]] = {
    "advisories": ("advisories",),
    "branches": ("branches", "releases"),
    "build": ("jobs",),
    "components": ("components",),
    "coverage": ("coverage_lines",),
    "declared": ("declared_sites",),
    "dispatch": ("calls", "call_edges"),
    "entry_points": ("entry_points",),
    "findings": ("findings",),
    "framework": ("routes", "framework_links"),
    "history": ("commits", "git_files", "outcomes"),
    "impact": ("impact_model",),
    "issues": ("work_items",),
    "language": _PARSED,
    "library": ("library_entries",),
    "llm": ("llm_results", "librarian_understanding"),
    "lock_file": ("declared_dependencies",),
    "manifest": ("manifests",),
    "models": ("models",),
    "orm": ("models",),
    "ownership": ("code_owners",),
    "parsing": _PARSED,
    "patterns": ("sites",),
    "policy": ("policies",),
    "profiles": ("profile_frames",),
    "pull_requests": ("work_items",),
    "releases": ("releases",),
    "reports": ("reports",),
    "skipped": ("contents", "files"),
    "test_results": ("test_results",),
    "traces": ("spans",),
    "vectors": ("vectors",),
    "wiring": ("routes",),
}
_NOT_INHERITED = {"skipped"}  # Most repositories hold an image, and nearly every table reads `files`.


def gaps_of_table(name: str, inherited: Iterable[str]) -> tuple[str, ...]:
    """`inherited` are the categories of the tables that it reads."""
    own = {category for category, tables in FIRST_TABLES.items() if name in tables}
    return tuple(sorted(own | (set(inherited) - _NOT_INHERITED)))
