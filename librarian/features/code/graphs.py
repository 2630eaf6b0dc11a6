"""Graph algorithms over files and components. Each gives the same result whatever the order of its input."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

DAMPING = 0.85  # As in the PageRank paper.
_ROUNDS = 100  # 0.85 ** 100 is under one in ten million.
_SEED = 0


class Edge(NamedTuple):
    source: str
    target: str
    weight: int


def page_rank(nodes: Sequence[str], edges: Iterable[Edge]) -> dict[str, float]:
    """Ranks add up to 1. A node with no way out shares its rank among all."""
    import numpy

    number = {node: at for at, node in enumerate(sorted(nodes))}
    if not number:
        return {}
    rows = sorted((number[edge.source], number[edge.target], edge.weight) for edge in edges)
    sources, targets, weights = numpy.array(rows, dtype=numpy.int64).reshape(-1, 3).T
    size = len(number)
    shares = weights / numpy.bincount(sources, weights, size)[sources]
    ranks = numpy.full(size, 1 / size)
    for _ in range(_ROUNDS):
        passed = DAMPING * numpy.bincount(targets, ranks[sources] * shares, size)
        ranks = passed + (1 - passed.sum()) / size
    return {node: round(float(ranks[at]), 9) for node, at in number.items()}


def louvain(edges: Iterable[Edge]) -> dict[str, str]:
    """Each linked node, with the first node of its community. Direction is ignored."""
    weights: Counter[tuple[str, str]] = Counter()
    for source, target, weight in edges:
        weights[min(source, target), max(source, target)] += weight
    if not weights:
        return {}
    import networkx

    # Numbers, because the order of a set of strings varies with the hash seed.
    nodes = sorted({node for pair in weights for node in pair})
    number = {node: at for at, node in enumerate(nodes)}
    graph: networkx.Graph[int] = networkx.Graph()
    graph.add_weighted_edges_from((number[a], number[b], weight) for (a, b), weight in sorted(weights.items()))
    communities = [sorted(each) for each in networkx.community.louvain_communities(graph, seed=_SEED)]
    return {nodes[member]: nodes[members[0]] for members in communities for member in members}


def mutual_neighbours(vectors: Mapping[str, Sequence[float]], most: int) -> list[Edge]:
    """An edge wherever each of two unit vectors is among the `most` nearest to the other."""
    import numpy

    nodes = sorted(vectors)
    # Whole numbers, whose sums are exact in whatever order the cores add them.
    matrix = numpy.rint(numpy.array([vectors[node] for node in nodes], dtype=numpy.float32) * 1000)
    near = set()
    for at, row in enumerate(matrix):
        closeness = matrix @ row
        closeness[at] = -numpy.inf
        near |= {(at, int(other)) for other in numpy.argsort(-closeness, kind="stable")[:most] if other != at}
    return [Edge(nodes[a], nodes[b], 1) for a, b in sorted(near) if a < b and (b, a) in near]


def discounted(edges: Sequence[Edge], nodes: int) -> list[Edge]:
    """Using what nearly all use says little of where a file belongs, so weights go by inverse frequency (IDF)."""
    users = Counter(edge.target for edge in edges)
    return [
        edge._replace(weight=max(1, round(10 * edge.weight * math.log(nodes / users[edge.target])))) for edge in edges
    ]


def link_weights(edges: Iterable[Edge], group: Mapping[str, str]) -> dict[str, tuple[int, int]]:
    """For each group: the weight of the edges inside it, and of those that cross its border."""
    inside: Counter[str] = Counter()
    crossing: Counter[str] = Counter()
    for source, target, weight in edges:
        if group[source] == group[target]:
            inside[group[source]] += weight
        else:
            crossing[group[source]] += weight
            crossing[group[target]] += weight
    return {name: (inside[name], crossing[name]) for name in {*inside, *crossing}}


def modularity(edges: Sequence[Edge], group: Mapping[str, str]) -> float | None:
    """Newman's Q, ignoring direction. None without edges."""
    if not (total := sum(edge.weight for edge in edges)):
        return None
    sums = link_weights(edges, group).values()
    return sum(4 * total * inside - (2 * inside + crossing) ** 2 for inside, crossing in sums) / (4 * total**2)


def cycles(edges: Iterable[tuple[str, str]]) -> list[list[str]]:
    """The largest groups of two or more nodes that all reach each other, sorted."""
    if not (pairs := list(edges)):
        return []
    import networkx

    groups = networkx.strongly_connected_components(networkx.DiGraph(pairs))
    return sorted(sorted(group) for group in groups if len(group) > 1)
