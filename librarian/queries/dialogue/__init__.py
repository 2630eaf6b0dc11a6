"""Questions and their answers: evidence is gathered by the kind of question, and a model may then put it into words."""

from librarian.queries.dialogue.answering import ask
from librarian.queries.dialogue.explaining import explain

__all__ = ["ask", "explain"]
