"""The embedding model and Qdrant."""

import dagster as dg

from librarian.features.search.embeddings import Embedded, embed
from librarian_resources.store import Store

COMPLETE_TAG = "librarian/complete"


class Embeddings(dg.ConfigurableResource["Embeddings"]):
    def embed(self, context: dg.AssetExecutionContext, store: Store) -> Embedded:
        store.release()
        return embed(store.repositories.named(context.partition_key), COMPLETE_TAG in context.run.tags, store.say)
