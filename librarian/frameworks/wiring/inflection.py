"""English plurals, from which frameworks derive the names of tables and controllers."""

import re

_IRREGULAR = {"person": "people", "child": "children", "man": "men", "woman": "women"}


def plural(word: str) -> str:
    head, _, last = word.rpartition("_")
    if last in _IRREGULAR:
        return f"{head}{_}{_IRREGULAR[last]}"
    return re.sub(r"(?<![aeiou])y$", "ie", word) + ("es" if re.search(r"(?:s|x|ch|sh)$", word) else "s")
