"""The schemas of LLM replies. Each field's name becomes the section of its statements."""

import functools
from dataclasses import dataclass

from pydantic import BaseModel, Field

from librarian.digest import digest
from librarian.features.llm.citations import Statement
from librarian.features.llm.prompt import Tier, instructions
from librarian.features.llm.results import Kind


class Named(Statement):
    """A name, and one sentence on what it stands for."""

    name: str


class Objection(Statement):
    """What the evidence shows instead."""

    disputes: int = Field(description="The number of the statement that is wrong")


class Numbered(BaseModel):
    number: int = Field(description="Its number in the request")


class Entity(Numbered):
    summary: Statement | None
    purpose: list[Statement] = []
    mechanism: list[Statement] = []
    contract: list[Statement] = []
    rationale: list[Statement] = []
    assumptions: list[Statement] = []
    limitations: list[Statement] = []


class Entities(BaseModel):
    """Describe each definition."""

    subjects: list[Entity] = Field(min_length=1)


class Opinion(Numbered):
    objections: list[Objection] = []


class Opinions(BaseModel):
    """Object to the statements that are wrong."""

    subjects: list[Opinion] = Field(min_length=1)


class Component(Numbered):
    purpose: Named | None
    structure: list[Statement] = []


class Components(BaseModel):
    """Name and describe each component."""

    subjects: list[Component] = Field(min_length=1)


class Outline(BaseModel):
    """Outline the file."""

    overview: Statement | None
    definitions: list[Named] = []


class System(BaseModel):
    """Describe the whole system."""

    purpose: list[Statement]
    architecture: list[Statement] = []
    patterns: list[Statement] = []


class Module(BaseModel):
    """Explain the module."""

    overview: list[Statement]
    mental_model: list[Statement] = []
    concepts: list[Statement] = []
    architecture: list[Statement] = []
    how_to: list[Statement] = []
    gotchas: list[Statement] = []
    trajectory: list[Statement] = []


class Topic(BaseModel):
    """Explain how the code deals with the topic."""

    overview: list[Statement]
    flow: list[Statement] = []
    principles: list[Statement] = []
    start_here: list[Statement] = []


class Workflow(BaseModel):
    """Name the workflow, and follow it."""

    overview: Named | None
    flow: list[Statement] = []
    failures: list[Statement] = []


class Features(BaseModel):
    """List the features."""

    features: list[Named]


@dataclass(frozen=True)
class Form:
    reply: type[BaseModel]
    tier: Tier
    tokens: int  # The room for one subject's reply: 60 for each cited statement that its prompt allows.
    batch: int = 1  # Above 1, the reply has `subjects`. A full batch can be written within the default time-out.


FORMS = {
    Kind.ENTITY: Form(Entities, "small", 1_100, batch=5),
    Kind.OPINION: Form(Opinions, "second", 400, batch=5),
    Kind.OUTLINE: Form(Outline, "small", 2_500),
    Kind.COMPONENT: Form(Components, "large", 600, batch=5),
    Kind.SYSTEM: Form(System, "large", 1_500),
    Kind.MODULE: Form(Module, "large", 2_500),
    Kind.TOPIC: Form(Topic, "large", 2_000),
    Kind.WORKFLOW: Form(Workflow, "large", 1_500),
    Kind.FEATURES: Form(Features, "large", 2_000),
}


@functools.cache
def preamble(kind: Kind) -> str:
    """All that each call of this kind repeats."""
    return instructions(kind) + repr(FORMS[kind].reply.model_json_schema())


@functools.cache
def version(kind: Kind) -> str:
    """Of its prompt. It leaves out how pydantic spells a schema, or an upgrade would have all paid for again."""
    return digest(instructions(kind))
