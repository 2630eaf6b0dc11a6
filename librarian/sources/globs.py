"""Path patterns in .gitignore's syntax."""

import re
from collections.abc import Callable, Iterable

from librarian.errors import BadInput


def matcher(patterns: Iterable[str], origin: str) -> Callable[[str], bool]:
    """Tests paths against patterns in .gitignore's syntax."""
    if not (patterns := list(patterns)):
        return lambda _: False
    import pathspec

    try:
        return pathspec.GitIgnoreSpec.from_lines(patterns).match_file
    except (ValueError, re.error) as error:
        raise BadInput(f"{origin} has a pattern that cannot be read: {error}") from error
