"""Claims about entities, which have evidence, and hypotheses, which lack it or compete with one another."""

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


@dataclass(frozen=True)
class Hypothesis:
    """A statement that awaits evidence, or that competes with another."""

    subject: str
    statement: str
    origin: Origin
    evidence: tuple[Evidence, ...] = ()
    defeaters: tuple[Defeater, ...] = ()
