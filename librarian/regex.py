"""Regular expressions that are compiled when first used. Compiling them all costs more than reading an edited file."""

import re
from typing import Any, cast


class _Later:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        return vars(self).setdefault(name, getattr(re.compile(self.pattern, self._flags), name))


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Use its own methods: the functions of `re` do not take it."""
    return cast(re.Pattern[str], _Later(pattern, flags))
