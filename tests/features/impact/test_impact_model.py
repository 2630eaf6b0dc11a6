"""The numbers behind impact's chance."""

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from librarian.features.impact import fitting
from librarian.features.impact.cases import Case, Landed, Stretch, cases, stretches
from librarian.features.impact.features import pairs
from librarian.features.impact.names import vocabulary_of
from librarian.features.impact.signals import Commit
from librarian.features.impact.sparse import Sparse
from librarian.features.impact.tree import SharedNames, Tree

PATHS = ["a.py", "b.py", "c.py", "tests/test_a.py", "docs/a b.md", "é/index.ts"]
ROWS = st.lists(st.lists(st.integers(0, 3), max_size=5), min_size=4, max_size=4)


def vocabularies(texts):
    return {path: vocabulary_of(path, text.encode()) for path, text in texts.items()}


def landed(*changes):
    return [Landed(at, f"commit {at}", f"before {at}", str(at), files) for at, files in enumerate(changes)]


def likeliest(texts, changes, path):
    tree, prior = Tree(vocabularies(texts)), fitting.prior()
    commits = [Commit(files, str(at)) for at, files in enumerate(changes)]
    (block,) = pairs(tree, commits, numpy.array([tree.position[path]]))
    said = prior.chances(block.features[block.is_real], prior.uncorrected)
    return [tree.paths[other] for other in block.others[block.is_real][(-said).argsort()]]


def dense(table):
    cells = numpy.zeros((table.height, table.width))
    numpy.add.at(cells, (table.rows, table.columns), table.values)
    return cells


@settings(max_examples=50)
@given(ROWS, ROWS)
def test_sparse_tables_multiply_as_dense_ones_do(one, other):
    one, other = Sparse.ones(one, 4), Sparse.ones(other, 4)
    product = (one @ other.transposed()).summed()
    expected = dense(one) @ dense(other).T
    assert (dense(product) == expected).all()
    assert (dense(product.take(numpy.array([2, 0]))) == expected[[2, 0]]).all()
    assert (product.strongest(1).row_sums() == expected.max(axis=1)).all()


@settings(max_examples=25)
@given(
    st.fixed_dictionaries(
        dict.fromkeys(PATHS, st.lists(st.sampled_from(["cart_id", "___", "aB1", "é"])).map(" ".join))
    ),
    st.lists(st.lists(st.sampled_from(PATHS), min_size=1, unique=True), max_size=5),
)
def test_features_are_finite_and_do_not_depend_on_what_else_is_asked(texts, changes):
    tree, commits = Tree(vocabularies(texts)), [Commit(files, "") for files in changes]
    (together,) = pairs(tree, commits, numpy.arange(len(PATHS)))
    (alone,) = pairs(tree, commits, numpy.array([1]))
    assert numpy.isfinite(together.features).all()
    assert not (together.is_real & (together.others == together.files[:, None])).any()
    assert alone.features[alone.is_real].tolist() == together.features[1, together.is_real[1]].tolist()


def test_the_shipped_prior_is_for_these_features():
    tree = Tree({name: vocabulary_of(name, b"") for name in ("one", "other")})
    assert fitting.prior().names == next(pairs(tree, [], numpy.arange(1))).names


def test_small_commits_tie_files_more_than_wide_ones():
    wide = [f"{name}.py" for name in "mnopqrst"]
    changes = [["a.py", "z.py"]] * 3 + [["a.py", *wide]] * 4
    assert likeliest(dict.fromkeys(["a.py", "z.py", *wide], ""), changes, "a.py")[0] == "z.py"


def test_with_no_history_a_file_leads_to_the_test_of_its_names():
    texts = {"cart.py": "def add_line(): ...", "tax.py": "def rate_for(): ..."}
    texts |= {"tests/test_one.py": "rate_for()", "tests/test_two.py": "add_line()"}
    first_tests = [
        next(each for each in likeliest(texts, [], path) if "test" in each) for path in ("cart.py", "tax.py")
    ]
    assert first_tests == ["tests/test_two.py", "tests/test_one.py"]


def test_shared_names_are_compound_and_the_rarest_come_first():
    texts = {"a.py": "word __init__ in_three in_two", "b.py": "word __init__ in_three in_two", "c.py": "in_three"}
    shared = SharedNames(Tree(vocabularies(texts)))
    assert shared.of(numpy.array([0]), numpy.array([[2, 1]]), 3) == [["in_three"], ["in_two", "in_three"]]


def test_a_case_knows_neither_its_own_commit_nor_a_later_one():
    def case(*changes):
        history = landed(*changes)
        known = vocabularies(dict.fromkeys(PATHS, ""))
        return cases(Stretch(history[:1], history[1:]), known, {path: path for path in PATHS}, {})[0][0]

    told, other = case(["a.py", "b.py"], ["a.py", "b.py"]), case(["a.py", "b.py"], ["a.py", "c.py"])
    assert told.features.tolist() == other.features.tolist()
    assert told.changed.tolist() != other.changed.tolist()
    assert told.features.tolist() != case(["a.py", "b.py", "c.py"], ["a.py", "b.py"]).features.tolist()


def test_a_commit_is_asked_mostly_of_the_source_file_that_it_changed_most():
    sizes = {"a.py": 2, "b.py": 30, "c.py": 4, "tests/test_a.py": 90, "docs/a b.md": 500}
    lines = {("commit 0", path): size for path, size in sizes.items()}
    known, then = vocabularies(dict.fromkeys(sizes, "")), {path: path for path in sizes}
    found, _ = cases(Stretch([], landed(list(sizes))), known, then, lines)
    assert {case.path: case.weight for case in found} == pytest.approx(dict.fromkeys(sizes, 0.05) | {"b.py": 0.8})


def test_a_file_renamed_since_is_described_by_its_old_path():
    history = landed(["new.py", "b.py"], ["new.py", "b.py"], ["b.py", "added.py"])
    known, then = vocabularies({"old.py": "", "b.py": ""}), {"new.py": "old.py", "b.py": "b.py"}
    found, commits = cases(Stretch(history[:1], history[1:]), known, then, {})
    assert ([case.path for case in found], commits) == (["b.py", "old.py"], 1)


@pytest.mark.parametrize(("commits", "starts"), [(39, []), (40, [10, 20, 30]), (549, [300, 350, 400, 450])])
def test_a_stretch_is_asked_of_the_commits_before_it(commits, starts):
    found = stretches(landed(*[["a.py", "b.py"]] * commits))
    assert [each.asked[0].position for each in found] == [len(each.before) for each in found] == starts


def test_the_correction_follows_a_repository_that_the_prior_misjudges():
    prior = fitting.prior()
    usual = prior.mean[None, :]
    correction = prior.correction([Case("a.py", usual, 1000, numpy.array([600.0]))])
    assert prior.chances(usual, prior.uncorrected)[0] < 0.1
    assert prior.chances(usual, correction)[0] == pytest.approx(0.6, abs=0.1)
