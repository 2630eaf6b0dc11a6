"""A named value found in code, YAML or text: a candidate secret."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from librarian.sources.secrets.names import LABEL_NAMES, VALUE_NAMES, needed_by
from librarian.sources.secrets.values import Grade


class Field(NamedTuple):
    name: str
    start: int
    end: int
    least: Grade = Grade.WORDS  # Higher where it is in doubt that the name is the value's.
    parent: str = ""
    is_setting: bool = False  # In configuration a value is seldom the name of something else, as it is in code.
    is_certain: bool = False  # Only a secret can stand here, as in a connection string, however it is spelled.
    may_be_code: bool = False  # It has no quotes, in a place where an expression could stand.


def one_byte_each(text: str) -> str:
    """For a parser: its offsets are then those of the text, and no odd character stops it."""
    return re.sub(r"[^\t\n -~]", "_", text)


@dataclass
class Table:
    """An object, a block, a section or an element, while a reader is in it."""

    name: str = ""
    parent: "Table | None" = None
    labels: dict[str, str] = field(default_factory=dict)  # The entries that say what it is.

    def note(self, key: str, value: str) -> None:
        if (key := key.lower()) in LABEL_NAMES or key in ("kind", "type", "sensitive"):
            self.labels[key] = value[:200]

    def named(self, found: Field) -> Field:
        """A field of this table, under the name that tells most. Only a table that was read whole knows it."""
        above = self.parent or Table()
        if self.name in ("data", "stringData") and above.labels.get("kind") == "Secret":  # Kubernetes.
            return found._replace(name="secret", is_certain=True)
        if found.name.lower() not in VALUE_NAMES:
            return found._replace(parent=self.name)
        if self.labels.get("sensitive") == "true" or self._is_of_type("random_password"):  # Terraform.
            return found._replace(name="secret")
        labels = [value for key, value in self.labels.items() if key in LABEL_NAMES]
        name = min(labels or [self.name], key=lambda name: needed_by(name, above.name))
        return found._replace(name=name, parent=above.name)

    def _is_of_type(self, wanted: str, levels: int = 4) -> bool:
        return self.labels.get("type") == wanted or bool(
            levels and self.parent and self.parent._is_of_type(wanted, levels - 1)
        )
