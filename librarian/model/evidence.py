"""Evidence: a pointer that lets a reader check a claim."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Evidence:
    """A file span (`path`, with lines unless it is the whole file), a commit (`ref`), or a report's record (`ref`)."""

    kind: Literal["span", "commit", "record"]
    path: str | None = None
    line: int | None = None
    end_line: int | None = None
    ref: str | None = None

    def __post_init__(self) -> None:
        if not (self.path if self.kind == "span" else self.ref):
            raise ValueError(f"{self.kind} evidence points at nothing")
