"""The materializations of steps and snapshots, as both runs and the `verify` sensor report them."""

import re
from collections.abc import Mapping
from typing import Any

import dagster as dg

from librarian.digest import digest
from librarian.engine import graph
from librarian.model.reply import Row
from librarian.store.snapshots import Manifest
from librarian_assets.assets import SNAPSHOT, inputs_of
from librarian_assets.columns import descriptions
from librarian_assets.instance.internals import version_tags
from librarian_assets.preview import preview


def table_metadata(rows: int, columns: Mapping[str, str], described: Mapping[str, str] | None = None) -> dict[str, Any]:
    kinds = {name: re.sub(r"^STRUCT\(.*\)", "STRUCT", kind) for name, kind in columns.items()}  # Or it fills the page.
    schema = [dg.TableColumn(name, kind, (described or {}).get(name)) for name, kind in kinds.items()]
    return {"dagster/row_count": rows, "dagster/column_schema": dg.TableSchema(schema)}


def step_metadata(name: str, rows: int, columns: Mapping[str, str], first_rows: list[Row]) -> dict[str, Any]:
    shown = {"preview": preview(first_rows)} if graph.steps()[name].is_map else {}
    return table_metadata(rows, columns, descriptions(name)) | shown


def snapshot_metadata(manifest: Manifest) -> dict[str, Any]:
    rows = sum(step.rows for step in manifest.steps.values())
    return {"commit": manifest.commit or "none", "dagster/row_count": rows}


def versions_in(manifest: Manifest) -> dict[str, str]:
    """The data version of each step, and of the whole snapshot."""
    versions = {name: step.version for name, step in manifest.steps.items()}
    return versions | {SNAPSHOT: digest(sorted(versions.items()))}


def tags_of(asset: str, versions: Mapping[str, str]) -> dict[str, str]:
    return version_tags(versions[asset], {name: versions.get(name, "none") for name in inputs_of(asset)})


def materialization(
    asset: str, repository: str, versions: Mapping[str, str], description: str, metadata: Mapping[str, Any]
) -> dg.AssetMaterialization:
    return dg.AssetMaterialization(asset, description, metadata, repository, tags_of(asset, versions))
