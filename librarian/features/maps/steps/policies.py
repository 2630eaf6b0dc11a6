"""The step that reads the policies in librarian.toml."""

from collections.abc import Iterator, Sequence
from typing import Any

from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.settings import PROJECT_FILE
from librarian.sources.globs import matcher


@step(Stage.INFER, Domain.QUALITY, reads=("component_files",), sources=(Source.SETTINGS,))
def policies(context: Context) -> None:
    """Each `[[policy]]` in librarian.toml, with the files that it applies to."""
    component_of = dict(context.db.tuples("SELECT path, component FROM component_files ORDER BY path"))

    def files(names: Sequence[str]) -> list[str]:
        matches = matcher(names, PROJECT_FILE)
        excluded = matcher([name[1:] for name in names if name.startswith("!")], PROJECT_FILE)
        return [
            path for path, owner in component_of.items() if matches(path) or (owner in names and not excluded(path))
        ]

    def rows() -> Iterator[tuple[Any, ...]]:
        for number, each in enumerate(context.observed.project.policy, 1):
            paths, name = (
                files(each.paths) if each.paths else list(component_of),
                each.name or f"{each.kind} ({number})",
            )
            unmatched = [one for one in (*each.paths, *each.targets) if not one.startswith("!") and not files([one])]
            yield (
                number,
                name,
                each.kind,
                paths,
                files(each.targets),
                [*each.packages, *each.allow, *each.fields],
                unmatched,
            )

    context.db.replace("policies", rows())
