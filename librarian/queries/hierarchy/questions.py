"""What kind of question a query is, which decides how the budget is shared among the levels."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from librarian.analysis.terms import terms
from librarian.queries.search.query import Kind, parse, telling_terms

QuestionKind = Literal["overview", "component", "implementation", "mixed"]

# The specification's tokens for levels 0 to 3, used as proportions.
SHARES: dict[QuestionKind, tuple[int, int, int, int]] = {
    "overview": (500, 5000, 2000, 0),
    "component": (500, 2000, 4000, 1000),
    "implementation": (500, 1000, 2000, 4000),
    "mixed": (500, 2000, 3000, 2000),
}

_WHOLE = frozenset(
    terms(
        "architecture codebase components design introduction layout modules onboarding organized organised overview"
        " parts project repo repository structure summarize summary system tour"
    ).split()
)
# Words that ask for an account of something, and do not say of what.
_ASKING = _WHOLE | frozenset(
    terms(
        "about all app application begin big code describe directory explain fit folder get give here high its it's"
        " laid level library main major new out overall package picture purpose responsible s show start started tell"
        " together understand us whole work"
    ).split()
)
_TASK = re.compile(
    r"(?:add|change|debug|fix|implement|make|refactor|remove|rename|support|update|where|write)\b"
    r"|.*\b(?:bug|crash(?:es)?|fails?|implement(?:ed|ation))\b",
    re.I,
)


@dataclass(frozen=True)
class Question:
    kind: QuestionKind
    terms: frozenset[str]
    components: list[str]  # Those that it is about.


def classify(text: str, components: Iterable[str], project: str) -> Question:
    """`project` is the repository's name, which says no more than "this project" does."""
    query = parse(text)
    asked = frozenset(query.terms)
    if query.kind == Kind.REPORT:
        return Question("implementation", asked, [])
    words = {word.strip("`'\"?!,;:").rstrip("./") for word in query.text.split()}
    subject = asked - _ASKING
    by_path = [id for id in components if "/" in id and id in words]
    if by_path and subject <= {term for id in by_path for term in terms(id).split()}:
        return Question("component", asked, by_path)
    # `telling_terms` keeps the words of a question such as "what is this?", which has no others.
    is_empty = telling_terms(f"{text} subject") == telling_terms("subject")
    is_general = len(words) > 1 and subject <= set(terms(project).split())
    if (is_empty and len(words) > 1) or is_general or (asked and asked <= _WHOLE):
        return Question("overview", asked, [])
    named = [id for id in components if subject and subject == set(terms(re.split("[/#]", id)[-1]).split())]
    if named:
        return Question("component", asked, named)
    is_code = query.kind == Kind.NAME or query.names or query.paths or _TASK.match(query.text)
    return Question("implementation" if is_code else "mixed", asked, by_path)
