import itertools
from random import Random

import networkx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from librarian.errors import BadInput
from librarian.features.code.components import Codebase, discover
from librarian.features.code.graphs import Edge, louvain, modularity, mutual_neighbours, page_rank
from librarian.features.search.embeddings import embed
from librarian.settings import parse_project_settings


def cliques(*groups):
    edges = [Edge(*pair, 1) for group in groups for pair in itertools.combinations(group, 2)]
    paths = sorted(itertools.chain(*groups))
    return Codebase(paths, frozenset(paths), frozenset(), [*edges, Edge(groups[0][0], groups[1][0], 1)])


def test_hybrid_keeps_clear_directories_and_names_them_where_their_source_is():
    found = discover(cliques([f"src/x/a/{n}.py" for n in "123"], [f"lib/b/{n}.py" for n in "123"]), "hybrid", {})
    assert [(each.id, each.method, each.modularity) for each in found] == [
        ("lib/b", "directory", 0.357),
        ("src/x/a", "directory", 0.357),
    ]


def test_hybrid_splits_a_flat_directory_that_hides_two_parts():
    codebase = cliques([f"src/cart{n}.py" for n in "123"], [f"src/mail{n}.py" for n in "123"])
    assert [each.id for each in discover(codebase, "directory", {})] == ["src"]
    assert [(each.id, each.method, each.files) for each in discover(codebase, "hybrid", {})] == [
        ("src", "hybrid", 3),
        ("src#mail1", "hybrid", 3),
    ]


def test_louvain_moves_a_misplaced_file_that_directories_only_doubt():
    codebase = cliques(["a/1.py", "a/2.py", "a/3.py", "b/lost.py"], ["b/1.py", "b/2.py", "b/3.py"])
    assert [each.strays for each in discover(codebase, "hybrid", {})] == [[], ["b/lost.py"]]
    assert "b/lost.py" in {each.id: each.paths for each in discover(codebase, "louvain", {})}["a"]


PATHS = st.lists(st.lists(st.sampled_from("abc"), max_size=3).map(lambda parts: "/".join([*parts, "f"])), max_size=12)


@settings(max_examples=30)
@given(PATHS, st.integers(0, 70), st.sampled_from(["hybrid", "directory", "louvain"]), st.integers(0, 99).map(Random))
def test_every_file_is_in_one_of_at_most_fifty_components_whatever_the_order(stems, extra, method, random):
    stems = {*stems, *(f"d{n}/f" for n in range(extra))}
    paths = sorted(f"{stem}{n}.py" for stem in stems for n in range(2))
    edges = [Edge(*pair, 1) for pair in itertools.pairwise(paths) if random.random() < 0.6]
    declared = {"a": paths[:1]}
    found = discover(Codebase(paths, frozenset(paths), frozenset(["a"]), edges), method, declared)
    assert sorted(path for each in found for path in each.paths) == paths
    assert len({each.id for each in found}) == len(found) <= 50
    assert discover(Codebase(paths[::-1], frozenset(paths), frozenset(["a"]), edges[::-1]), method, declared) == found


def test_modularity_and_page_rank_agree_with_networkx():
    graph = networkx.relabel_nodes(networkx.karate_club_graph(), str)
    edges = [Edge(*edge) for edge in graph.edges(data="weight")]
    club = dict(graph.nodes(data="club"))
    sides = [{node for node in club if club[node] == name} for name in set(club.values())]
    assert modularity(edges, club) == pytest.approx(networkx.community.modularity(graph, sides))
    directed = networkx.DiGraph()
    directed.add_weighted_edges_from(edges)
    ranks = page_rank(list(graph), edges)
    vector = [ranks[node] for node in directed]
    assert list(vector @ networkx.google_matrix(directed)) == pytest.approx(vector, abs=1e-6)


def test_vectors_cluster_with_their_mutual_neighbours():
    vectors = {"a1": [1, 0], "a2": [0.99, 0.14], "b1": [0, 1], "b2": [0.14, 0.99], "alone": [-1, 0]}
    assert louvain(mutual_neighbours(vectors, 1)) == {"a1": "a1", "a2": "a1", "b1": "b1", "b2": "b1"}


def test_a_wrong_method_or_too_many_components_are_refused():
    with pytest.raises(BadInput, match=r"components\.method is wrong.*'louvain'"):
        parse_project_settings(b"[components]\nmethod = 'magic'")
    with pytest.raises(BadInput, match="at most 49"):
        parse_project_settings(b"[components.paths]\n" + b"".join(b"c%d = ['a']\n" % n for n in range(50)))


def test_the_service_has_its_parts_and_layers(service):
    rows = {row["subject"]: row for row in service.results("map", "architecture")}
    assert rows["backend"]["kind"] == rows["web"]["kind"] == "component"
    assert "web" not in rows["backend"]["used_by"]
    assert [each["path"] for each in rows["layer:interface"]["evidence"]] == ["backend/shop/api.py"]
    assert rows["layer:data"]["defeaters"] == []


@pytest.fixture(scope="module")
def layered(indexed_project):
    together = [
        {"pay.py": f"def charge(): return {number}\n" * 20, "mail/send.py": f"A = {number}\n", "mail/b.py": ""}
        for number in range(3)
    ]
    return indexed_project(
        {
            "librarian.toml": "[components.paths]\nbilling = ['pay*.py']\ntypo = ['nowhere/']\n",
            "routes/orders.py": "from models.order import save\nfrom pay import charge\ndef url(): save(); charge()\n",
            "routes/users.py": "# TODO: one\n",
            "models/order.py": "from routes.orders import url\ndef save(): url()\ndef unshared(): ...\n",
            "models/user.py": "# TODO: one\n\n# FIXME: two\n\n# TODO: three\n",
        },
        *together,
        later_author="Author Two <two@example.com>",
    )


def test_components_have_interfaces_cycles_and_hidden_coupling(layered):
    rows = {row["subject"]: row for row in layered.results("map", "architecture")}
    assert (rows["models"]["layer"], rows["models"]["interface"]) == ("data", ["save"])
    assert (rows["routes"]["uses"], rows["routes"]["cycle_with"]) == (["billing", "models"], ["models"])
    assert (rows["billing"]["discovered_by"], rows["billing"]["changes_with"]) == (["config"], ["mail"])


def test_other_discoverers_add_entities_or_merge_with_a_defeater(layered):
    rows = {row["subject"]: row for row in layered.results("map", "architecture")}
    assert {"hotspot:billing", "debt_cluster:models", "team_boundary:one@example.com"} <= set(rows)
    assert not {"hotspot:mail", "debt_cluster:routes", "team_boundary:two@example.com"} & set(rows)
    assert rows["mail"]["discovered_by"] == ["directory", "authorship"]
    assert "agree on 67%" in rows["mail"]["defeaters"][0]["description"]
    assert "models/order.py imports routes/orders.py" in rows["layer:data"]["defeaters"][0]["description"]


def test_a_declared_component_that_matches_nothing_is_a_gap(layered):
    gaps = layered.json("map", "architecture")["gaps"]
    assert [gap["subjects"] for gap in gaps if gap["category"] == "components"] == [["typo"]]


def test_a_map_narrows_to_a_component_and_a_file_finds_its_own(layered):
    assert {row["path"] for row in layered.results("map", "identity", "billing")} == {"pay.py"}
    assert {row["path"] for row in layered.results("map", "identity", "component:mail")} == {
        "mail/send.py",
        "mail/b.py",
    }
    assert [row["subject"] for row in layered.results("map", "architecture", "pay.py")] == [
        "billing",
        "hotspot:billing",
    ]
    assert layered.run("map", "identity", "component:nothing").status == 2


def test_files_on_one_subject_cluster_by_their_vectors(project, model_folder):
    subjects = {
        "mail": "Sends email messages to a mailbox over SMTP",
        "matrix": "Multiplies and inverts matrices in linear algebra",
    }
    project.commit({f"{name}_{n}.py": f'"""{doc}."""\n' for name, doc in subjects.items() for n in "abcdef"})
    project.use_vectors(model_folder)
    project.refresh()
    with project.environment():
        embed(project.repository, complete=True, say=print)
    project.refresh()
    clusters = project.column("SELECT paths FROM discoveries WHERE kind = 'embedding_cluster' ORDER BY id")
    assert [{path.partition("_")[0] for path in paths} for paths in clusters] == [{"mail"}, {"matrix"}]
