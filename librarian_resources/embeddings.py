"""The resource that embeds texts and saves their vectors to Qdrant."""

import dagster as dg

from librarian.features.search.embeddings import Embedded, embed
from librarian_resources.store import COMPLETE_TAG, Store


class Embeddings(dg.ConfigurableResource["Embeddings"]):
    def embed(self, context: dg.AssetExecutionContext, store: Store) -> Embedded:
        return embed(store.unlocked_repository(context), COMPLETE_TAG in context.run.tags, store.say)
