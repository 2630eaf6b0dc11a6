"""Reads migrations of the form `schema.create("users", table => table.string("name"))`, as Laravel and Knex have."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from librarian.frameworks.wiring.tables.code import Code
from librarian.frameworks.wiring.tables.table import Change
from librarian.frameworks.wiring.tables.term import Kind, Term


def blueprint_changes(
    code: Code, paths: list[str], framework: str, read: Callable[[Change, list[Term]], Change | None]
) -> Iterator[Change]:
    """`read` is given the schema's call, then any on the blueprint: the column's, and perhaps a modifier of it."""
    for path in paths:
        calls = [call for _, call in code.calls([path])]
        in_block: dict[int | None, list[list[Term]]] = defaultdict(list)
        for call in calls:
            links = [*call.chain()]
            block = next((at for at, one in enumerate(links) if one.kind is Kind.GIVEN), 0)
            if own := [one for one in links[:block] if one.kind is Kind.CALL]:
                in_block[links[block].block].append([*dict.fromkeys([own[-1], call])])
        for call in calls:
            if call.holder and any("schema" in one.name.lower() for one in call.holder.chain()):
                inner = in_block.get(call.get(1).plain.block, []) if call.get(1).plain.block is not None else []
                for name in code.texts(path, call.get(0)):
                    # A block can be written before the call that it is given to, and a loop gives it to several.
                    change = Change("alter", name, framework, path, call.line, call.owner)
                    yield from filter(None, (read(change, [call, *more]) for more in [[], *inner]))
