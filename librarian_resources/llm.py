"""The LLM resource. It reads the machine's settings, so that no API key is stored in a run's configuration."""

import math

import dagster as dg

from librarian.features.doc_feedback.review import Reviewed, review
from librarian.features.llm.describing import Described, narrate, summarize
from librarian.store.snapshots import open_snapshot
from librarian_resources.store import COMPLETE_TAG, REBUILD_TAG, Store

SECONDS_TAG = "librarian/seconds"


class Llm(dg.ConfigurableResource["Llm"]):
    def summarize(self, context: dg.AssetExecutionContext, store: Store) -> Described:
        tags = context.run.tags
        complete = COMPLETE_TAG in tags and REBUILD_TAG not in tags  # The nightly job never pays to summarize all.
        seconds = float(tags.get(SECONDS_TAG, math.inf))
        return summarize(store.unlocked_repository(context), complete, store.say, _is_manual(context), seconds)

    def narrate(self, context: dg.AssetExecutionContext, store: Store) -> Described:
        return narrate(store.unlocked_repository(context), store.say, _is_manual(context))

    def review_docs(self, context: dg.AssetExecutionContext, store: Store) -> Reviewed:
        repository = store.unlocked_repository(context)
        may_write = repository.home.settings.docs.write_feedback and not repository.origin
        with open_snapshot(repository) as snapshot:
            return review(repository, snapshot.db, may_write)


def _is_manual(context: dg.AssetExecutionContext) -> bool:
    """Only a manual run retries subjects whose LLM replies were unusable, as the user may have fixed the cause."""
    return not context.run.tags.keys() & {SECONDS_TAG, REBUILD_TAG}
