"""Asset checks on freshness, rebuilds and LLM output. Checks on a table's rows are in sql/checks."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

import dagster as dg

from librarian.features.llm.audit import audit
from librarian.model.staleness import STALENESS, duration
from librarian.store.ledger import Ledger
from librarian.store.snapshots import open_snapshot
from librarian_assets.assets import NARRATIVES, SNAPSHOT, domains
from librarian_assets.runs import PARTITION_TAG
from librarian_assets.status.delays import Delay, find_delays
from librarian_resources.repositories import Repositories
from librarian_resources.store import Store

BEHIND = "behind"
# Time for the sensors to notice a change and build it. Without it, every edit would briefly fail dozens of checks.
GRACE = timedelta(seconds=30)
_VIOLATIONS_SHOWN = 20
_REPOSITORIES_NAMED = 20  # Every asset has this check, and a new fleet can have a thousand unbuilt repositories.


def behind_result(asset: str, delays: Sequence[Delay]) -> dg.AssetCheckResult:
    """Fails as a warning within the asset's staleness limit, and as an error beyond it."""
    late = sorted((each for each in delays if each.age > GRACE), key=lambda each: each.repository)
    is_stale = bool(late and STALENESS[domains()[asset]].severity(max(each.age for each in late)))
    late, others = late[:_REPOSITORIES_NAMED], late[_REPOSITORIES_NAMED:]
    described = "; ".join(f"{each.repository} is behind by {duration(each.age)} ({each.cause})" for each in late)
    described += f"; and {len(others):,} more" if others else ""
    return dg.AssetCheckResult(
        asset_key=asset,
        check_name=BEHIND,
        passed=not late,
        severity=dg.AssetCheckSeverity.ERROR if is_stale else dg.AssetCheckSeverity.WARN,
        description=described or "No repository is behind.",
        metadata={"repositories": ", ".join(each.repository for each in late)},
    )


@dg.multi_asset_check(
    specs=[
        dg.AssetCheckSpec(BEHIND, asset=asset, description="The asset is up to date in every repository.")
        for asset in domains()
    ],
    can_subset=True,
)
def behind(context: dg.AssetCheckExecutionContext, repositories: Repositories) -> Iterator[dg.AssetCheckResult]:
    delays = find_delays(repositories.all().values()).by_asset
    for asset in sorted(key.asset_key.to_user_string() for key in context.selected_asset_check_keys):
        yield behind_result(asset, delays[asset])


@dg.multi_asset_check(
    specs=[
        dg.AssetCheckSpec(
            "rebuild_matches", asset=SNAPSHOT, description="A full rebuild equals the incrementally built index."
        )
    ],
    can_subset=True,  # Lets a run that did not rebuild skip the check.
)
def rebuild_matches(store: Store) -> Iterator[dg.AssetCheckResult]:
    if (differing := store.rebuild_differences()) is not None:
        description = f"These steps differed, and were replaced: {', '.join(differing)}" if differing else None
        yield dg.AssetCheckResult(passed=not differing, description=description, metadata={"steps": differing})


@dg.asset_check(asset=NARRATIVES, description="`librarian audit`: all LLM text comes from a recorded LLM call.")
def llm_mandate(context: dg.AssetCheckExecutionContext, repositories: Repositories) -> dg.AssetCheckResult:
    """Attached to the last slow step, because it reads every recorded call and builds should not wait for that."""
    name = context.run.tags.get(PARTITION_TAG)
    violations = []
    for repository in [repositories.named(name)] if name else repositories.all().values():
        with open_snapshot(repository) as snapshot:
            violations += [
                {"repo": repository.name, **each} for each in audit(snapshot.db, Ledger(repository)).violations
            ]
    shown = dg.MetadataValue.json(violations[:_VIOLATIONS_SHOWN])
    return dg.AssetCheckResult(passed=not violations, metadata={"violations": len(violations), "first": shown})
