"""Asset checks on freshness and LLM output. Checks on a table's rows are in sql/checks."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

import dagster as dg

from librarian.features.llm.audit import audit
from librarian.model.staleness import STALENESS, duration
from librarian.store.ledger import Ledger
from librarian.store.snapshots import open_snapshot
from librarian_assets.assets import domains
from librarian_assets.jobs import LLM_MANDATE
from librarian_assets.runs import PARTITION_TAG
from librarian_assets.status.delays import Delay, find_delays
from librarian_resources.repositories import Repositories

BEHIND = "behind"
# Time for the sensors to notice a change and build it. Without it, every edit would briefly fail dozens of checks.
GRACE = timedelta(seconds=30)
_VIOLATIONS_SHOWN = 20
_REPOSITORIES_NAMED = 20  # Every asset has this check, and a new fleet can have a thousand unbuilt repositories.


def behind_result(asset: str, delays: Sequence[Delay], off: str | None = None) -> dg.AssetCheckResult:
    """Fails as a warning within the asset's staleness limit, and as an error beyond it."""
    late = sorted((each for each in delays if each.is_stuck or each.age > GRACE), key=lambda each: each.repository)
    is_stale = bool(late and STALENESS[domains()[asset]].severity(max(each.age for each in late)))
    late, others = late[:_REPOSITORIES_NAMED], late[_REPOSITORIES_NAMED:]
    described = "; ".join(f"{each.repository} is behind by {duration(each.age)} ({each.cause})" for each in late)
    described += f"; and {len(others):,} more" if others else ""
    return dg.AssetCheckResult(
        asset_key=asset,
        check_name=BEHIND,
        passed=not late,
        severity=dg.AssetCheckSeverity.ERROR if is_stale else dg.AssetCheckSeverity.WARN,
        description=described or off or "No repository is behind.",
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
    found = find_delays(repositories.all().values())
    for asset in sorted(key.asset_key.to_user_string() for key in context.selected_asset_check_keys):
        yield behind_result(asset, found.by_asset[asset], found.off.get(asset))


@dg.asset_check(
    asset=LLM_MANDATE.asset_key, description="`librarian audit`: all LLM text comes from a recorded LLM call."
)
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
