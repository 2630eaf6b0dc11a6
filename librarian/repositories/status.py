"""`status`: how fresh each step is, what has changed, and what a refresh would involve."""

from datetime import UTC, datetime, timedelta

from librarian.model.confidence import deterministic
from librarian.model.gap import Gap
from librarian.model.reply import Reply, Row
from librarian.model.staleness import STALENESS, Domain
from librarian.repositories.drift import measure_drift
from librarian.repositories.listing import stray_ledger_gaps
from librarian.repositories.reading import Reading
from librarian.shipped import sql
from librarian.sources.refs import count_commits
from librarian.store.snapshots import newest_manifest

# What the build itself could not read. `status` adds the optional sources, such as reports.
_BUILD_GAPS = ("history", "language", "parsing", "vectors", "llm")


def status(reading: Reading, limit: int) -> Reply:
    """One row for each step. `limit` bounds the lists of changed and skipped files."""
    manifest, drift = reading.snapshot.manifest, reading.drift
    steps, ages = [], {domain: list[timedelta]() for domain in Domain}
    newest = newest_manifest(reading.repository) or manifest  # A query may have brought some steps further.
    drift_since = drift if newest == manifest else measure_drift(reading.repository, newest, drift.observed)
    for name, step in (manifest.steps | newest.steps).items():
        age = (drift_since if name in newest.steps else drift).age(step.sources)
        ages[step.domain] += [] if age is None else [age]
        steps.append({"step": name, "stage": step.stage, "rows": step.rows, **_freshness(step.domain, age)})
    used = {step.domain for step in manifest.steps.values()}
    changed = [{"path": path, "change": change.how} for path, change in drift.files.items()]
    skipped = reading.db.rows("SELECT path, skipped AS reason FROM files WHERE skipped IS NOT NULL ORDER BY path")
    head = drift.head if drift.head != manifest.commit else None
    extra = {
        "fresh": not (drift.since or drift_since.since),
        "built_at": datetime.fromtimestamp(manifest.observed_at, UTC),
        "head": drift.head,
        "found": found(reading),
        "domains": [_freshness(domain, max(ages[domain], default=None)) for domain in Domain if domain in used],
        "changed": changed[:limit],
        "changed_total": len(changed),
        "skipped": skipped[:limit],
        "skipped_total": len(skipped),
        "failed_checks": reading.db.rows(sql("queries/repositories/failed_checks")),
        "catch_up": {
            "files": sum(change.how != "deleted" for change in drift.files.values()),
            "commits": count_commits(reading.repository.root, head, manifest.commit) if head else 0,
            "steps": sum(row["state"] != "fresh" for row in steps),
            "texts_to_embed": reading.db.value(sql("queries/repositories/first_texts_waiting"))
            if reading.repository.wants_vectors
            else 0,
        },
    }
    gaps = [*all_gaps(reading), *stray_ledger_gaps(reading.repository)]
    return reading.reply(steps, step="files", confidence=deterministic(), gaps=gaps, extra=extra)


def summary(reading: Reading, extra: Row) -> Reply:
    """What a build found, and three commands to try."""
    example = reading.db.value(sql("queries/repositories/example_entity"))
    tries = [("search", example), ("show", example)] if example else [("status",), ("sql", "SHOW TABLES")]
    return reading.reply(
        [found(reading)],
        step="files",
        confidence=deterministic(),
        gaps=reading.gaps(_BUILD_GAPS),
        next=[reading.command(*words) for words in (*tries, ("map", "structure"))],
        extra=extra,
    )


def found(reading: Reading) -> Row:
    return reading.db.rows(sql("queries/repositories/found"))[0]


def all_gaps(reading: Reading) -> list[Gap]:
    """Skipped files are listed by themselves."""
    return reading.gaps(reading.db.column("SELECT DISTINCT category FROM gaps WHERE category <> 'skipped'"))


def _freshness(domain: Domain, age: timedelta | None) -> Row:
    limits = STALENESS[domain]
    return {
        "domain": domain,
        "state": "fresh" if age is None else "stale" if limits.severity(age) else "behind",
        "freshness": round(limits.freshness(age), 4),
        "age_seconds": round(age.total_seconds()) if age else 0,
        "limit_seconds": round(limits.limit.total_seconds()),
    }
