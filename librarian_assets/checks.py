"""Checks that are not about one table's rows."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

import dagster as dg

from librarian.features.llm.audit import audit
from librarian.model.staleness import STALENESS, duration
from librarian.store.ledger import Ledger
from librarian.store.snapshots import open_snapshot
from librarian_assets.assets import NARRATIVES, SNAPSHOT, domains
from librarian_assets.lag import Lag, survey
from librarian_assets.runs import PARTITION_TAG
from librarian_resources.repositories import Repositories
from librarian_resources.store import Store

BEHIND = "behind"
# For the sensors to notice a change and build it. Without it, every edit would fail dozens of checks for a moment.
GRACE = timedelta(seconds=30)
_VIOLATIONS_SHOWN = 20
_REPOSITORIES_NAMED = 20  # Every asset has this check, and a new fleet is behind for a thousand.


def behind_result(asset: str, lags: Sequence[Lag]) -> dg.AssetCheckResult:
    """A warning within the domain's staleness limit, and an error beyond it."""
    late = sorted((lag for lag in lags if lag.age > GRACE), key=lambda lag: lag.repository)
    is_stale = bool(late and STALENESS[domains()[asset]].severity(max(lag.age for lag in late)))
    late, others = late[:_REPOSITORIES_NAMED], late[_REPOSITORIES_NAMED:]
    described = "; ".join(f"{lag.repository} is behind by {duration(lag.age)} ({lag.cause})" for lag in late)
    described += f"; and {len(others):,} more" if others else ""
    return dg.AssetCheckResult(
        asset_key=asset,
        check_name=BEHIND,
        passed=not late,
        severity=dg.AssetCheckSeverity.ERROR if is_stale else dg.AssetCheckSeverity.WARN,
        description=described or "No repository is behind.",
        metadata={"repositories": ", ".join(lag.repository for lag in late)},
    )


@dg.multi_asset_check(
    specs=[
        dg.AssetCheckSpec(BEHIND, asset=asset, description="Looks at every repository, and names those behind.")
        for asset in domains()
    ],
    can_subset=True,
)
def behind(context: dg.AssetCheckExecutionContext, repositories: Repositories) -> Iterator[dg.AssetCheckResult]:
    lags = survey(repositories.all().values()).lags
    for asset in sorted(key.asset_key.to_user_string() for key in context.selected_asset_check_keys):
        yield behind_result(asset, lags[asset])


@dg.multi_asset_check(
    specs=[
        dg.AssetCheckSpec(
            "rebuild_matches", asset=SNAPSHOT, description="The nightly rebuild equals what refreshes had produced."
        )
    ],
    can_subset=True,  # So that it can be skipped, in a run that did not rebuild.
)
def rebuild_matches(store: Store) -> Iterator[dg.AssetCheckResult]:
    if (differing := store.rebuild_differences()) is not None:
        description = f"These differ, and the rebuilt ones are published: {', '.join(differing)}" if differing else None
        yield dg.AssetCheckResult(passed=not differing, description=description, metadata={"steps": differing})


@dg.asset_check(asset=NARRATIVES, description="`librarian audit`: a recorded exchange is behind all text of a model.")
def llm_mandate(context: dg.AssetCheckExecutionContext, repositories: Repositories) -> dg.AssetCheckResult:
    """On the last of the slow steps, since it reads every exchange, which no build should wait for."""
    name = context.run.tags.get(PARTITION_TAG)
    violations = []
    for repository in [repositories.named(name)] if name else repositories.all().values():
        with open_snapshot(repository) as snapshot:
            violations += [
                {"repo": repository.name, **each} for each in audit(snapshot.db, Ledger(repository)).violations
            ]
    shown = dg.MetadataValue.json(violations[:_VIOLATIONS_SHOWN])
    return dg.AssetCheckResult(passed=not violations, metadata={"violations": len(violations), "first": shown})
