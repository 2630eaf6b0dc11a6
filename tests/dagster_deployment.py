"""A real Dagster instance in this process: its sensors on a clock that the test moves, and the UI's GraphQL API."""

import asyncio
import json
import logging
import time
from contextlib import contextmanager
from unittest import mock

import dagster as dg
from dagster._core.remote_origin import (
    InProcessCodeLocationOrigin,
    RegisteredCodeLocationOrigin,
    RemoteJobOrigin,
    RemoteRepositoryOrigin,
)
from dagster._core.test_utils import InProcessTestWorkspaceLoadTarget, create_run_for_test
from dagster._core.types.loadable_target_origin import LoadableTargetOrigin
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._daemon.backfill import execute_backfill_iteration

from librarian_assets.definitions import definitions
from librarian_assets.instance.home import open_instance

BUILDERS = ("new_commits", "settled_edits", "stored_changes")
LOCATION = {"repositoryLocationName": "librarian", "repositoryName": "__repository__"}
METADATA = """metadataEntries {
    label
    ... on TextMetadataEntry { value: text }
    ... on BoolMetadataEntry { boolValue }
    ... on IntMetadataEntry { intValue }
    ... on FloatMetadataEntry { floatValue }
    ... on JsonMetadataEntry { jsonString }
    ... on TableMetadataEntry { table { records } }
    ... on TableSchemaMetadataEntry { schema { columns { name description } } }
}"""


class Deployment:
    """Evaluates sensors as the daemon does."""

    def __init__(self, project):
        self.home = project.repository.home
        (self.home.path / "config.toml").write_text("vectors.enabled = false")
        self.instance, self.definitions = open_instance(self.home), definitions(self.home)
        self.resources = {"repositories": self.definitions.resources["repositories"]}
        self.cursors, self.ahead = {}, 0
        self.tick("registered_repositories")

    def tick(self, name, after=0):
        self.ahead += after
        repository = self.definitions.get_repository_def()
        sensor = repository.get_sensor_def(name)
        options = {"repository_def": repository, "resources": self.resources}
        context = dg.build_sensor_context(self.instance, self.cursors.get(name), **options)
        partitions = dg.partition_loading_context(dynamic_partitions_store=self.instance)
        with context, partitions, mock.patch("time.time", return_value=time.time() + self.ahead):
            result = sensor.evaluate_tick(context)
        self.cursors[name] = result.cursor
        for request in result.dynamic_partitions_requests or []:
            if isinstance(request, dg.AddDynamicPartitionsRequest):
                self.instance.add_dynamic_partitions("repository", request.partition_keys)
            else:
                for key in request.partition_keys:
                    self.instance.delete_dynamic_partition("repository", key)
        return result

    def requested(self, after=5):
        """Over one tick of each sensor that builds."""
        self.ahead += after
        return [(name, run.partition_key) for name in BUILDERS for run in self.tick(name).run_requests]

    def verify(self, after=0, store=()):
        """The materializations and `behind` results reported. Only the events of the assets in `store` are kept."""
        events = self.tick("verify", after).asset_events
        for event in events:
            if event.asset_key.to_user_string() in store:
                self.instance.report_runless_asset_event(event)
        checks = {e.asset_key.to_user_string(): e for e in events if getattr(e, "check_name", "") == "behind"}
        made = {
            (e.asset_key.to_user_string(), e.partition): e for e in events if isinstance(e, dg.AssetMaterialization)
        }
        return made, checks


def submitted(instance, job, status, tags, **fields):
    """The record of a run that the daemon has made."""
    origin = RemoteJobOrigin(RemoteRepositoryOrigin(RegisteredCodeLocationOrigin("librarian"), "repository"), job)
    return create_run_for_test(instance, job, status=status, tags=tags, remote_job_origin=origin, **fields)


def values(event):
    """An event's metadata, from the answer to METADATA."""
    entries = [dict(entry) for entry in event["metadataEntries"]]
    return {entry.pop("label"): next(iter(entry.values()), None) for entry in entries}


class Ui:
    """Asks and launches as the web UI does. A queued run is then executed in this process."""

    def __init__(self, deployment, workspace):
        from dagster_graphql.schema import create_schema

        self.deployment, self.workspace, self.schema = deployment, workspace, create_schema()

    @classmethod
    @contextmanager
    def of(cls, deployment):
        launcher = {"module": "dagster._core.launcher.sync_in_memory_run_launcher", "class": "SyncInMemoryRunLauncher"}
        code = LoadableTargetOrigin(module_name="librarian_assets.definitions")
        target = InProcessTestWorkspaceLoadTarget(InProcessCodeLocationOrigin(code, location_name="librarian"))
        with (
            dg.DagsterInstance.local_temp(str(deployment.home.dagster), {"run_launcher": launcher}) as instance,
            WorkspaceProcessContext(instance, target) as workspace,
        ):
            yield cls(deployment, workspace)

    def ask(self, query, **variables):
        context = self.workspace.create_request_context()
        answer = asyncio.run(self.schema.execute_async(query, context_value=context, variable_values=variables))
        assert not answer.errors
        (only,) = answer.data.values()
        return only

    def asset(self, name, fields):
        return self.ask(f'{{ assetNodeOrError(assetKey: {{path: ["{name}"]}}) {{ ... on AssetNode {{ {fields} }} }} }}')

    def partitions(self, name):
        """The repositories in which the asset is green, and those in which it is red."""
        fields = (
            "assetPartitionStatuses { ... on DefaultPartitionStatuses { materializedPartitions failedPartitions } }"
        )
        return tuple(map(sorted, self.asset(name, fields)["assetPartitionStatuses"].values()))

    def check(self, asset, name):
        """The result that the asset's page shows."""
        fields = "name executionForLatestMaterialization { status evaluation { description } }"
        found = self.asset(asset, f"assetChecksOrError {{ ... on AssetChecks {{ checks {{ {fields} }} }} }}")
        last = dict(map(dict.values, found["assetChecksOrError"]["checks"]))[name]
        return last["status"], last["evaluation"] and last["evaluation"]["description"]

    def launch(self, job, repository, assets=None, checks=None, config=None):
        """With no tag but the partition's: the UI drops a job's own."""
        selector = LOCATION | {"pipelineName": job}
        if assets is not None:
            selector["assetSelection"] = [{"path": [name]} for name in assets]
            selector["assetCheckSelection"] = [{"assetKey": {"path": [on]}, "name": name} for on, name in checks or []]
        tags = [{"key": "dagster/partition", "value": repository}] if repository else []
        options = {"selector": selector, "runConfigData": json.dumps(config or {}), "executionMetadata": {"tags": tags}}
        mutation = (
            "mutation($options: ExecutionParams!) { launchPipelineExecution(executionParams: $options) { __typename } }"
        )
        assert self.ask(mutation, options=options) == {"__typename": "LaunchRunSuccess"}
        (run,) = self.run_queued()
        return run

    def backfill(self, assets, repositories):
        options = {"assetSelection": [{"path": [name]} for name in assets], "partitionNames": repositories}
        mutation = """mutation($options: LaunchBackfillParams!) {
            launchPartitionBackfill(backfillParams: $options) { __typename }
        }"""
        assert self.ask(mutation, options=options) == {"__typename": "LaunchBackfillSuccess"}
        assert not any(execute_backfill_iteration(self.workspace, logging.getLogger("backfill")))
        runs = self.run_queued()
        assert not any(execute_backfill_iteration(self.workspace, logging.getLogger("backfill")))
        return runs

    def follow(self, *sensors):
        """Launches what two ticks of these sensors ask for."""
        wanted = [
            (name, run) for _ in range(2) for name in sensors for run in self.deployment.tick(name, 5).run_requests
        ]
        jobs = {name: self.deployment.definitions.resolve_sensor_def(name).targets[0].job_name for name in sensors}
        return [
            self.launch(run.job_name or jobs[name], run.partition_key, config=run.run_config) for name, run in wanted
        ]

    def run_queued(self):
        """Returns the runs, as their pages have them."""
        instance = self.workspace.instance
        queued = instance.get_run_ids(dg.RunsFilter(statuses=[dg.DagsterRunStatus.QUEUED]))
        for run_id in queued:
            instance.launch_run(run_id, self.workspace.create_request_context())
        query = f"""query($id: ID!) {{ runOrError(runId: $id) {{ ... on Run {{
            jobName status eventConnection {{ events {{
                __typename
                ... on MaterializationEvent {{ assetKey {{ path }} {METADATA} }}
                ... on ExecutionStepFailureEvent {{ error {{ message stack errorChain {{ isExplicitLink }} }} }}
            }} }}
        }} }} }}"""
        return [Run(self.ask(query, id=run_id)) for run_id in queued]


class Run:
    def __init__(self, page):
        events = page["eventConnection"]["events"]
        self.job, self.status = page["jobName"], page["status"]
        self.made = {event["assetKey"]["path"][0]: values(event) for event in events if "assetKey" in event}
        self.errors = [event["error"] for event in events if "error" in event]
