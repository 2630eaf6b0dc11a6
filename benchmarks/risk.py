"""Back-tests the risk map: ranks files at an old commit, and sees which were fixed in the next year.

    python benchmarks/risk.py CORPUS SCRATCH

CORPUS holds clones with full history, each named `owner+name` or `owner+name/repo`. SCRATCH keeps working copies and
indexes between runs. The weights in sql/maps/risk.sql come from FITTED alone.
"""

import argparse
import os
from pathlib import Path

import numpy as np

from librarian.engine.build import Build
from librarian.features.history import messages
from librarian.repositories import checkouts
from librarian.sources import git, remote
from librarian.sources.blobs import paths_at
from librarian.sources.history import log_commits, with_renames
from librarian.sources.objects import Inventory
from librarian.sources.refs import Refs
from librarian.store.home import Home

FITTED_YEARS, HELD_OUT_YEAR = (2020, 2023), 2023  # Files are ranked on the first day of the year.
FITTED = ("pallets+flask", "gin-gonic+gin", "caddyserver+caddy", "pytest-dev+pytest", "fastify+fastify")
HELD_OUT = ("vuejs+core", "honojs+hono", "google+gson", "sphinx-doc+sphinx", "redis+redis", "libuv+libuv")
FACTORS = ("churn", "fixes", "complexity", "fan_in")
RIDGE = 0.02  # The factors rise together, and without this their weights swing from one sample to the next.
RANKINGS = {"risk": "score", "size": "lines", "churn, last year": "last_year", "churn, decayed": "churn"}
FILES = """
    SELECT risk.*, lines, coalesce(last_year, 0) AS last_year
    FROM risk JOIN files ON path = subject
    LEFT JOIN (SELECT subject, kind, last_year FROM evolution) USING (subject, kind)
    WHERE kind = 'file' ORDER BY subject
"""


def main_line_before(clone: Path, year: int) -> str:
    return (
        git.run(clone, "rev-list", "-1", "--first-parent", f"--before={year}-01-01T00:00:00Z", "HEAD").decode().strip()
    )


def ranked_files(clone: Path, commit: str, scratch: Path) -> list[dict]:
    """The product's own map, built in a working copy whose history stops at the commit."""
    copy = scratch / f"{clone.parent.name if clone.name == 'repo' else clone.name}-{commit[:10]}"
    if not copy.exists():
        remote.borrow(copy, clone, commit)
    with Build(checkouts.register(Home.from_environment(), str(copy)), say=lambda _: None) as build:
        build.run("risk")
        build.run("evolution")
        return build.context.db.rows(FILES)


def fixed_files(clone: Path, start: str, end: str) -> set[str]:
    """By their paths at `start`."""
    ids = git.run(clone, "rev-list", "--reverse", "--topo-order", end, f"^{start}").decode().split()
    old_name, fixed = {path: path for path in paths_at(clone, start)}, set()
    for commit in with_renames(clone, log_commits(clone, ids, Refs()), Inventory(clone, is_filtered=False)):
        old_name |= {each.path: old_name[each.old_path] for each in commit.changes if each.old_path in old_name}
        if messages.is_fix(commit.subject) and len(commit.changes) <= messages.BULK_FILES:
            fixed |= {old_name[each.path] for each in commit.changes if each.is_edit and each.path in old_name}
    return fixed


def auc(files: list[dict], column: str) -> float:
    """The chance that a fixed file ranks above one that was not. A tie counts half."""
    fixed, rest = ([file[column] for file in files if file["was_fixed"] is side] for side in (True, False))
    return float((np.sign(np.subtract.outer(fixed, rest)).mean() + 1) / 2)


def fit(repositories: list[list[dict]]) -> dict[str, float]:
    """Logistic regression on ln(1 + factor), with no weight below zero.

    Each repository counts alike, and has its own intercept: the aim is to rank within one.
    """
    files = [file for own in repositories for file in own]
    amounts = np.log1p([[file[factor] or 0 for factor in FACTORS] for file in files])
    intercepts = np.repeat(np.eye(len(repositories)), [len(own) for own in repositories], axis=0)
    inputs = np.column_stack([amounts - amounts.mean(axis=0), intercepts])
    labels = np.array([file["was_fixed"] for file in files])
    shares = np.array([1 / len(own) / len(repositories) for own in repositories for _ in own])
    weights = np.zeros(inputs.shape[1])
    for _ in range(20_000):
        weights -= 0.5 * inputs.T @ (shares * (1 / (1 + np.exp(-inputs @ weights)) - labels))
        weights[: len(FACTORS)] = (weights[: len(FACTORS)] * (1 - 0.5 * RIDGE)).clip(min=0)
    return dict(zip(FACTORS, weights.round(2).tolist(), strict=False))


def report(title: str, repositories: dict[str, list[dict]]) -> None:
    print(f"\n| {title} | Files | Fixed | {' | '.join(RANKINGS)} |\n|{'---|' * (len(RANKINGS) + 3)}")
    table = {name: [auc(files, column) for column in RANKINGS.values()] for name, files in repositories.items()}
    for name, files in repositories.items():
        cells = [name.replace("+", "/"), len(files), sum(file["was_fixed"] for file in files)]
        print(f"| {' | '.join([*map(str, cells), *(f'{value:.3f}' for value in table[name])])} |")
    print(f"| Mean | | | {' | '.join(f'{value:.3f}' for value in np.mean(list(table.values()), axis=0))} |\n")
    for level in ("high", "medium", "low"):
        if outcomes := [file["was_fixed"] for own in repositories.values() for file in own if file["level"] == level]:
            print(f"{level}: {np.mean(outcomes):.2f} of {len(outcomes)} files were fixed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--fit", action="store_true", help="print weights, and do not look at the held-out set")
    options = parser.parse_args()
    scratch = options.scratch.resolve()
    scratch.mkdir(parents=True, exist_ok=True)
    os.environ |= {"LIBRARIAN_HOME": str(scratch / "home"), "LIBRARIAN_VECTORS__ENABLED": "false"}

    def outcomes(name: str, year: int) -> list[dict]:
        clone = options.corpus.resolve() / name
        clone = clone / "repo" if (clone / "repo").is_dir() else clone
        start, end = main_line_before(clone, year), main_line_before(clone, year + 1)
        fixed = fixed_files(clone, start, end)
        return [file | {"was_fixed": file["subject"] in fixed} for file in ranked_files(clone, start, scratch)]

    fitted = {f"{name}, {year}": outcomes(name, year) for name in FITTED for year in FITTED_YEARS}
    report("Fitted on", fitted)
    if options.fit:
        print(fit(list(fitted.values())))
    else:
        report("Held out", {name: outcomes(name, HELD_OUT_YEAR) for name in HELD_OUT})


if __name__ == "__main__":
    main()
