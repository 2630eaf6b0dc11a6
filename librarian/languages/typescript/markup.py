"""What the readers of Vue, Svelte and Astro files share.

A file becomes its scripts, followed by one function that holds the code of its markup and stands for the file.
"""

import re
from collections import Counter
from collections.abc import Callable

from librarian.languages.embedded import Source
from librarian.languages.expressions import TEMPLATE
from librarian.languages.facts import Problem
from librarian.languages.transcript import VOID_ELEMENTS, Transcript

PATH = re.compile(r"\s*[A-Za-z_$][\w$]*+(?>(?:\??\.[A-Za-z_$][\w$]*+)*)\s*")
_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))|"(?>(?:[^"\\\n]|\\.)*)"?|'(?>(?:[^'\\\n]|\\.)*)'?|[{}`/]|<(?=[A-Za-z>!])""",
    re.DOTALL,
)
_LITERAL_PART = re.compile(r"(?>(?:[^`\\$]|\\.|\$(?!\{))*)(?:`|(\$\{))?", re.DOTALL)
_REGEX = re.compile(r"(?>(?:[^/\\\[\n]|\\.|\[(?>(?:[^\]\\\n]|\\.){0,80})\]){1,200})/")
_BEFORE_OPERAND = (*"(,=:?&|[{;", "=>", "return")
_SCRIPT_TYPE = re.compile(r"""\stype=["']?+(?!module|text/(?:(?:java|type)script|ts|babel))""")


class Component:
    def __init__(self, text: str) -> None:
        self.text = text
        self.scripts, self.markup = Transcript(text), Transcript(text)
        self.problems: list[Problem] = []
        self.elements: list[tuple[str, str]] = []  # Those that are open, each with the code that ends its scopes.
        self._open: Counter[str] = Counter()

    def is_in(self, name: str) -> bool:
        return self._open[name] > 0

    def open(self, name: str, closer: str, at: int, is_empty: bool = False) -> None:
        self.elements.append((name, closer))
        self._open[name] += 1
        if is_empty or name in VOID_ELEMENTS:
            self.close(name, at)

    def close(self, name: str, at: int) -> None:
        """Also what is open inside it, as HTML lets a `<li>` be."""
        while self.is_in(name):
            inner, closer = self.elements.pop()
            self._open[inner] -= 1
            if closer:
                self.markup.write(closer, at)
            if inner == name:
                return

    def raw(self, name: str, start: int, body: int) -> int:
        """Passes over an element whose content is no markup, and keeps it if it is a script."""
        found = re.compile(rf"</{re.escape(name)}\s*>", re.IGNORECASE).search(self.text, body)
        if name == "script" and not _SCRIPT_TYPE.search(self.text, start, body):
            self.scripts.copy(body, found.start() if found else len(self.text), after=";")
        return found.end() if found else len(self.text)

    def source(self) -> Source:
        while self.elements:
            self.close(self.elements[-1][0], len(self.text))
        self.scripts.write(f"export function {TEMPLATE}() {{", len(self.text))
        self.scripts.extend(self.markup)
        self.scripts.write("}", len(self.text))
        return self.scripts.source()._replace(problems=tuple(self.problems))


def code_end(text: str, position: int, read_markup: Callable[[int], int] | None = None) -> int:
    """The position of the brace that ends some code. `read_markup` is given each element in it, and finds its end."""
    openers: list[str] = []
    previous = "{"
    while token := _TOKEN.search(text, position):
        previous = text[position : token.start()].rstrip() or previous
        mark, position = token[0], token.end()
        if mark == "}" and not openers:
            return token.start()
        if mark == "{":
            openers.append(mark)
        elif mark == "`" or (mark == "}" and openers.pop() == "`"):
            if part := _LITERAL_PART.match(text, position):
                position, mark = part.end(), part[1] or "`"
                openers += "`" * bool(part[1])
        elif mark == "/" and previous.endswith(_BEFORE_OPERAND) and (regex := _REGEX.match(text, position)):
            position = regex.end()
        elif mark == "<" and read_markup and previous.endswith(_BEFORE_OPERAND):
            position = read_markup(token.start())
        previous = previous if token["comment"] else mark
    return len(text)


def camel_case(name: str) -> str:
    return re.sub(r"[-_]+(\w)", lambda found: found[1].upper(), name)


def pascal_case(name: str) -> str:
    return camel_case(name[:1].upper() + name[1:])
