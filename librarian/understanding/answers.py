"""Putting a user's question to the model."""

from collections.abc import Sequence

from pydantic import BaseModel

from librarian.store.home import Repository
from librarian.understanding.citations import Statement
from librarian.understanding.client import Answer, Client
from librarian.understanding.prompt import Excerpt


class Response(BaseModel):
    answer: list[Statement]
    caveats: list[Statement] = []


def answer_question(repository: Repository, question: str, evidence: Sequence[Excerpt]) -> Answer[Response]:
    """Raises Unavailable."""
    with Client(repository) as client:
        return client.ask("answer", evidence, f"The question: {question}", Response)
