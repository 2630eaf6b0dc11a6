"""Steps that predict which files change together. They read only committed files, so edits do not rerun them.

NumPy is imported only when they run.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from librarian.digest import digest
from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.features.impact.names import Vocabulary
from librarian.features.impact.vocabularies import head_vocabularies, past_vocabularies
from librarian.languages.catalog import is_code_path
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.shipped import engine_version, sql
from librarian.sources.git import GitError
from librarian.sources.patches import lines_changed
from librarian.store.cache import pack

if TYPE_CHECKING:
    from librarian.features.impact.cases import Case, Landed, Stretch

KEPT_FOR_A_FILE = 40
_COMMITS = 6000  # Four of the longest half-life: an older commit weighs a sixteenth or less.
_WIDEST = 20  # Files. A wider commit is a sweep, and says little about any pair.
_NAMES_SHOWN = 3
_READS = ("commits", "file_history")


def read_history(context: Context) -> list["Landed"]:
    from librarian.features.impact.cases import Landed

    return list(
        map(Landed._make, context.db.tuples(sql("queries/impact/impact_commits"), widest=_WIDEST, most=_COMMITS))
    )


def cases_of(context: Context, stretches: Sequence["Stretch"]) -> list[tuple[list["Case"], int]]:
    from librarian.features.impact.cases import cases

    named, found = [(stretch, _paths_before(context, stretch)) for stretch in stretches], []
    wanted = ((stretch.asked[0].parent or "", set(then.values())) for stretch, then in named)
    for (stretch, then), vocabularies in zip(named, past_vocabularies(context, wanted), strict=True):
        code = {then[path] for each in stretch.asked for path in each.files if path in then and is_code_path(path)}
        lines = lines_changed(context.observed.repository.root, [each.id for each in stretch.asked], sorted(code))
        found.append(cases(stretch, vocabularies, then, lines))
    return found


def _paths_before(context: Context, stretch: "Stretch") -> dict[str, str]:
    return dict(context.db.tuples(sql("queries/impact/impact_paths"), position=stretch.asked[0].position))


@step(Stage.INFER, Domain.HISTORY, reads=_READS, sources=(Source.GIT,))
def impact_model(context: Context) -> None:
    """The weights of the model that predicts which files change together, fitted on this repository's commits."""
    from librarian.features.impact import fitting
    from librarian.features.impact.cases import stretches

    prior = fitting.prior()
    model = False, prior.commits, prior.dataset, prior.uncorrected.tolist()
    unread = set(context.db.column("SELECT id FROM commits WHERE len(unread) > 0"))
    chosen = [
        replace(stretch, asked=readable)
        for stretch in stretches(read_history(context))
        if (readable := [each for each in stretch.asked if each.id not in unread])
    ]
    if sum(len(stretch.asked) for stretch in chosen) >= fitting.FEWEST_COMMITS:
        asked = [(stretch.asked, _paths_before(context, stretch)) for stretch in chosen]
        key = digest(engine_version(), chosen[-1].before, asked)
        if fitted := context.cache.get("fitted", key):
            model = fitted
        else:
            with suppress(GitError):  # An old object is damaged. The prior serves, and a gap says so.
                found = cases_of(context, chosen)
                if (commits := sum(count for _, count in found)) >= fitting.FEWEST_COMMITS:
                    weights = prior.correction([case for cases, _ in found for case in cases])
                    model = True, commits, "this repository's own commits", weights.tolist()
                context.cache.put("fitted", [("impact", key, pack(model))])
    context.db.replace("impact_model", [model])


@step(Stage.INFER, Domain.HISTORY, reads=(*_READS, "impact_model"), sources=(Source.GIT,))
def impact_pairs(context: Context) -> None:
    """For each committed file, the files most likely to change with it, and the probability."""
    vocabularies = head_vocabularies(context)
    context.db.replace("impact_pairs", _pairs(context, vocabularies) if len(vocabularies) > 1 else [])


def _pairs(context: Context, vocabularies: dict[str, Vocabulary]) -> Iterator[tuple[Any, ...]]:
    import numpy

    from librarian.features.impact import fitting
    from librarian.features.impact.cases import commits_in
    from librarian.features.impact.features import pairs
    from librarian.features.impact.sparse import largest
    from librarian.features.impact.tree import SharedNames, Tree

    prior, correction = fitting.prior(), numpy.array(context.db.value("SELECT weights FROM impact_model"))
    tree = Tree(vocabularies)
    commits = commits_in(tree, read_history(context), {path: path for path in tree.paths})
    shared, paths = SharedNames(tree), numpy.array(tree.paths, object)
    for block in pairs(tree, commits, numpy.arange(len(paths))):
        said = numpy.full(block.others.shape, -1.0)
        said[block.is_real] = prior.chances(block.features[block.is_real], correction).round(4)
        best = largest(said, KEPT_FOR_A_FILE, digits=4)
        others, said = numpy.take_along_axis(block.others, best, axis=1), numpy.take_along_axis(said, best, axis=1)
        names = shared.of(block.files, others, _NAMES_SHOWN)
        files, others = block.files.repeat(best.shape[1]), others.ravel()
        alike = tree.stems[files] == tree.stems[others]
        rows = zip(paths[files], paths[others], said.ravel().tolist(), names, alike.tolist(), strict=True)
        yield from (row for row in rows if row[2] >= 0)
