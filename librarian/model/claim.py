"""Claims about entities, each with its evidence."""

from dataclasses import dataclass
from typing import Literal

from librarian.model.confidence import Confidence
from librarian.model.defeater import Defeater
from librarian.model.evidence import Evidence

Origin = Literal["structural", "quoted", "noted", "method", "llm"]


@dataclass(frozen=True)
class Claim:
    subject: str
    statement: str
    origin: Origin
    evidence: tuple[Evidence, ...]
    confidence: Confidence
    defeaters: tuple[Defeater, ...] = ()

    def __post_init__(self) -> None:
        if not self.evidence:
            raise ValueError("a statement without evidence is a hypothesis, not a claim")
