"""The language model. Its settings are the machine's, so that no key is in a run's configuration."""

import math

import dagster as dg

from librarian.features.doc_feedback.review import Reviewed, review
from librarian.features.llm.describing import Described, narrate, summarize
from librarian.store.snapshots import open_snapshot
from librarian_resources.embeddings import COMPLETE_TAG
from librarian_resources.store import REBUILD_TAG, Store

SECONDS_TAG = "librarian/seconds"


class Llm(dg.ConfigurableResource["Llm"]):
    def summarize(self, context: dg.AssetExecutionContext, store: Store) -> Described:
        store.release()
        tags = context.run.tags
        complete = COMPLETE_TAG in tags and REBUILD_TAG not in tags  # Nobody has asked the nightly job to pay for all.
        seconds = float(tags.get(SECONDS_TAG, math.inf))
        return summarize(
            store.repositories.named(context.partition_key), complete, store.say, _is_by_hand(context), seconds
        )

    def narrate(self, context: dg.AssetExecutionContext, store: Store) -> Described:
        store.release()
        return narrate(store.repositories.named(context.partition_key), store.say, _is_by_hand(context))

    def review_docs(self, context: dg.AssetExecutionContext, store: Store) -> Reviewed:
        store.release()
        repository = store.repositories.named(context.partition_key)
        may_write = repository.home.settings.docs.write_feedback and not repository.origin
        with open_snapshot(repository) as snapshot:
            return review(repository, snapshot.db, may_write)


def _is_by_hand(context: dg.AssetExecutionContext) -> bool:
    """Whoever starts a run may have mended what made replies unusable. The sensor and the schedule have not."""
    return not context.run.tags.keys() & {SECONDS_TAG, REBUILD_TAG}
