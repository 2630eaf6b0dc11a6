"""What runs side by side gives what one thread would, and fails as cleanly."""

import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from librarian.engine import context
from librarian.engine.refresh import refresh
from librarian.engine.schedule import Schedule
from librarian.engine.step import Stage, Step
from librarian.features.code.resolution import worker_inputs
from librarian.features.code.steps import resolution
from librarian.model.staleness import Domain
from librarian.repositories import checkouts
from librarian.store import text_index
from librarian.store.home import Home
from librarian.store.text_index import Corpus, shards_of, write_corpus
from tests.harness import Project


def steps_of(reads):
    return {name: Step(name, Stage.INFER, Domain.STRUCTURE, "", tuple(each)) for name, each in reads.items()}


@st.composite
def graphs(draw):
    reads = {}
    for name in "abcdefgh":
        reads[name] = draw(st.sets(st.sampled_from(sorted(reads)), max_size=3)) if reads else set()
    return reads


@settings(max_examples=40)
@given(graphs(), st.sets(st.sampled_from("abcdefgh"), min_size=1), st.sampled_from("abcdefghz"))
def test_each_wanted_step_runs_once_after_its_inputs_and_a_failure_stops_only_what_reads_it(reads, wanted, broken):
    def upstream(name):
        return {name}.union(*map(upstream, reads[name]))

    schedule, started = Schedule(steps_of(reads), {}), []

    def act(step):
        started.append(step.name)
        if step.name == broken:
            raise ValueError(broken)
        return [schedule.results[name] for name in step.reads]

    def work():
        while ready := schedule.ready(lambda _: True, until=needed):
            schedule.perform(ready[0], act)

    needed = set().union(*map(upstream, wanted))
    schedule.want(wanted)
    threads = [threading.Thread(target=work) for _ in range(3)]
    for action in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            action(thread)
    assert sorted(started) == sorted(name for name in needed if broken not in upstream(name) - {name})
    assert schedule.results.keys() == {name for name in needed if broken not in upstream(name)}
    for name in needed - schedule.results.keys():
        with pytest.raises(ValueError, match=broken):
            schedule.result(name)


def test_the_step_with_the_longest_chain_behind_it_goes_first():
    schedule = Schedule(steps_of({"long": [], "short": [], "after": ["short"]}), {"long": 2, "short": 1, "after": 5})
    schedule.want(["long", "after"])
    assert [step.name for step in schedule.ready(lambda _: True)] == ["short", "long"]


TEXTS = st.dictionaries(st.sampled_from("pqrstuvw"), st.lists(st.sampled_from("xyz"), min_size=1).map(" ".join))


@settings(max_examples=8)
@given(st.lists(TEXTS, min_size=2, max_size=2))
def test_shards_that_were_updated_score_as_one_fresh_segment(tmp_path_factory, versions):
    def write(folder, texts, documents):
        shards = [[(path, path, texts[path]) for path in paths] for paths in shards_of(sorted(texts), documents)]
        keys = list(map(repr, shards))
        return write_corpus(folder, ["body"], keys, lambda wanted: [(n, shards[n]) for n in wanted], threads=2)

    updated, whole = tmp_path_factory.mktemp("updated"), tmp_path_factory.mktemp("whole")
    for texts in versions:
        assert write(updated, texts, 10_000) == len(texts)
    write(whole, texts, 1)
    found, expected = (Corpus(folder).search("body", {"x": 1, "y": 2}, 99) for folder in (updated, whole))
    assert found == pytest.approx(expected)


@pytest.mark.system
def test_workers_and_shards_give_the_tables_and_the_ranking_of_one_thread(own_service, tmp_path, monkeypatch):
    project = own_service
    modules = {f"gen/m{n}.py": f"from gen.m{n - 1} import f{n - 1}\ndef f{n}(): f{n - 1}()\n" for n in range(1, 64)}
    project.commit(modules | {"gen/m0.py": "def f0(): pass\n"})
    alone = Project(project.root, tmp_path / "alone")
    refresh(checkouts.register(Home(alone.home), str(project.root), vectors=False), lambda _: None, threads=1)

    monkeypatch.setattr(resolution, "_WORTH_SHARING", 1)
    monkeypatch.setattr(worker_inputs, "_BYTES_A_SHARE", 20_000)
    monkeypatch.setattr(context, "FILES_AHEAD", 20)
    monkeypatch.setattr(text_index, "_DOCUMENTS_A_SHARD", 50)
    shared = []
    monkeypatch.setattr(resolution, "shares", lambda *given: shared.extend(worker_inputs.shares(*given)) or shared)
    refresh(checkouts.register(Home(project.home), str(project.root), vectors=False), lambda _: None, threads=2)
    assert len(shared) > 2
    assert project.tables() == alone.tables()
    assert project.results("search", "refund an order") == alone.results("search", "refund an order")

    # What the workers remembered is enough to tell which files an edit affects.
    project.write({"gen/m0.py": "def renamed(): pass\n"})
    assert refresh(project.repository, lambda _: None).work["resolved"] == 2
    assert not project.rows("FROM call_edges WHERE source = 'gen/m1.py::f1'")
