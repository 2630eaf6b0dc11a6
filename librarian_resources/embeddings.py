"""The resource that embeds texts and saves their vectors to Qdrant."""

import dagster as dg

from librarian.features.search.embeddings import Embedded, embed
from librarian.progress import Say
from librarian.store.home import Repository


class Embeddings(dg.ConfigurableResource["Embeddings"]):
    def embed(self, repository: Repository, complete: bool, say: Say) -> Embedded:
        return embed(repository, complete, say)
