"""What Dagster knows about each asset before it runs. Every asset has one partition for each repository.

An asset's group is its stage, and its domain sets its freshness policy.
"""

import functools
from collections.abc import Sequence
from datetime import timedelta

import dagster as dg

from librarian.engine import graph
from librarian.engine.step import Stage
from librarian.features.llm import describing
from librarian.features.search import embeddings
from librarian.model.staleness import STALENESS, Domain, duration

REPOSITORY = "repository"
PARTITIONS = dg.DynamicPartitionsDefinition(name=REPOSITORY)
SNAPSHOT, EMBEDDINGS = "snapshot", "embeddings"
SUMMARIES, NARRATIVES = "llm_summaries", "llm_narratives"
DOC_REVIEW, EVALUATION = "doc_review", "evaluation"
SLOW = (EMBEDDINGS, SUMMARIES, NARRATIVES, DOC_REVIEW)
SHORTEST_WINDOW = timedelta(minutes=1)  # Dagster refuses a freshness policy with a shorter window.


def domains() -> dict[str, Domain]:
    """The staleness domain of every asset that a build or a slow step produces, each after its inputs."""
    return {name: step.domain for name, step in graph.steps().items()} | {
        SNAPSHOT: Domain.IDENTITY,
        EMBEDDINGS: embeddings.DOMAIN,
        SUMMARIES: describing.DOMAIN,
        NARRATIVES: describing.DOMAIN,
        DOC_REVIEW: Domain.QUALITY,
    }


def inputs_of(asset: str) -> Sequence[str]:
    if step := graph.steps().get(asset):
        return step.reads
    return _last_steps() if asset == SNAPSHOT else [SUMMARIES if asset == NARRATIVES else SNAPSHOT]


@functools.cache
def _last_steps() -> list[str]:
    """The steps that no other step reads. By depending on these, the snapshot depends on every step."""
    read = {name for step in graph.steps().values() for name in step.reads}
    return [name for name in graph.steps() if name not in read]


def window(domain: Domain) -> timedelta:
    return max(STALENESS[domain].limit, SHORTEST_WINDOW)


def spec(
    name: str, stage: Stage, domain: Domain, kinds: set[str], description: str, is_on: bool = True
) -> dg.AssetSpec:
    return dg.AssetSpec(
        name,
        group_name=stage.value,
        description=description,
        deps=inputs_of(name),
        kinds=kinds,
        partitions_def=PARTITIONS,
        freshness_policy=dg.FreshnessPolicy.time_window(fail_window=window(domain)) if is_on else None,
        metadata={"domain": domain.value, "staleness_limit": duration(STALENESS[domain].limit)},
        skippable=True,
    )
