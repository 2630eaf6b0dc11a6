"""The LLM resource. It reads the machine's settings, so that no API key is stored in a run's configuration."""

import dagster as dg

from librarian.features.doc_feedback.review import Reviewed, review
from librarian.features.llm.describing import Described, narrate, summarize
from librarian.progress import Say
from librarian.store.home import Repository
from librarian.store.snapshots import open_snapshot


class Llm(dg.ConfigurableResource["Llm"]):
    def summarize(self, repository: Repository, complete: bool, say: Say, again: bool, seconds: float) -> Described:
        return summarize(repository, complete, say, again, seconds)

    def narrate(self, repository: Repository, say: Say, again: bool) -> Described:
        return narrate(repository, say, again)

    def review_docs(self, repository: Repository) -> Reviewed:
        may_write = repository.home.settings.docs.write_feedback and not repository.origin
        with open_snapshot(repository) as snapshot:
            return review(repository, snapshot.db, may_write)
