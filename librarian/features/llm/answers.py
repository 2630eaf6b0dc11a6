"""Asks the LLM a user's question, with evidence from the index or the library, or with none."""

from collections.abc import Sequence

from pydantic import BaseModel

from librarian.features.llm.citations import Statement
from librarian.features.llm.client import Answer, Client
from librarian.features.llm.prompt import Excerpt
from librarian.store.home import Repository


class Response(BaseModel):
    answer: list[Statement]
    caveats: list[Statement] = []


def answer_question(repository: Repository, question: str, evidence: Sequence[Excerpt]) -> Answer[Response]:
    """Raises Unavailable."""
    with Client(repository) as client:
        return client.ask("answer", evidence, f"The question: {question}", Response)


class LibraryAnswer(BaseModel):
    answer: list[Statement]


class GeneralAnswer(BaseModel):
    answer: str


def answer_from_library(repository: Repository, request: str, passages: Sequence[Excerpt]) -> Answer[LibraryAnswer]:
    with Client(repository) as client:
        return client.ask("library", passages, request, LibraryAnswer)


def look_up_generally(repository: Repository, question: str) -> Answer[GeneralAnswer]:
    """Nothing in its reply is checked, as it has no evidence."""
    with Client(repository) as client:
        return client.ask("lookup", [], f"The question: {question}", GeneralAnswer)
