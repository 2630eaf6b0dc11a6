"""What a first build publishes before the rest: the graph and the text index, made as if there were no commits."""

import copy

from librarian.engine.observation import Observation
from librarian.sources.refs import NamedRefs, Refs

# With their inputs, these are all that the queries marked `early` read.
FIRST_STEPS = (
    *("graph_edges", "graph_entities", "dispatches", "frameworks", "parse_problems", "resolved_imports"),
    *("text_index", "message_index", "embedding_texts", "vectors"),
    *("cochange", "head", "notes", "outcomes"),
)


def without_history(observed: Observation) -> Observation:
    observed.tree  # noqa: B018 (both must have the same one)
    early = copy.copy(observed)
    early.refs, early.named_refs = Refs(), NamedRefs()
    return early
