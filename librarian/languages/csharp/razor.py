"""Turns a Razor view or a Blazor component into the partial class that the compiler makes of it."""

import re

from librarian.languages.csharp.semantics import RAZOR_PAGE
from librarian.languages.embedded import Source
from librarian.languages.expressions import TEMPLATE
from librarian.languages.semantics import words
from librarian.languages.transcript import VOID_ELEMENTS, Transcript, brackets_outside, closing, found_or_end

MAX_NESTING = 60  # Of markup in code in markup. Each level takes five of Python's stack frames.
_SKIPPED = (
    r'""".*?(?:"""|\Z)|@\$?"(?>(?:[^"]|"")*)"?|\$"(?>(?:[^"\\\n{]|\\.|\{\{|\{[^{}\n]{0,200}+\}|\{)*)"?'
    r"""|"(?>(?:[^"\\\n]|\\.)*)"?|'(?:[^'\\\n]|\\[^\n][\da-fA-F]{0,4})'|(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))"""
)
_BRACKETS = brackets_outside(_SKIPPED)
_IN_CODE = re.compile(rf"{_SKIPPED}|[{{}}]|@[*:<]|@(?=[\w(])|<(?=[A-Za-z]|![A-Za-z-])", re.DOTALL)
_IN_MARKUP = re.compile(r"@|<!--|<(/?)!?([A-Za-z][\w.:-]*)")
_IN_TAG = re.compile(r"""/?>|(@?[\w:.-]++)\s*+=\s*+(["']?)|@|[\w:.-]++""")
_IN_VALUE = {quote: re.compile(f"[@{quote}]") for quote in "\"'"}
_IN_CODE_VALUE = {quote: re.compile(f"[{quote}(\\[{{]") for quote in "\"'"}
_WORD = re.compile(r"(?:await[ \t]+)?[^\W\d]\w*")
_MEMBER = re.compile(r"[?!]?(?:\.[^\W\d]\w*|(?=\[))|(?=\()")
_PATH = re.compile(r"\s*@?[^\W\d][\w.]*+\s*")
_CALL_OR_LAMBDA = re.compile(r"@?(?:async\s*)?(?:\([\w\s,]*\)|\w+)\s*=>|[\w.]+\.\w+\(")
_HEADER = re.compile(r"[\s\w]*+(?:(\()|(?=\{))")
_GOES_ON = re.compile(r"(?>(?:\s|@\*.{0,2000}?\*@)*)(?=else\s*(?:if\b|\{)|catch\s*[({]|finally\s*\{)", re.DOTALL)
_WHILE = re.compile(r"\s*while\s*\(")
_BRACE = re.compile(r"[\s\w]*+\{")
_STATEMENTS = words("if for foreach while switch lock using try do")
_IGNORED = words(
    "addTagHelper removeTagHelper tagHelperPrefix rendermode preservewhitespace namespace typeparam section"
)
_DIRECTIVES = words("page using inject model inherits implements attribute layout") | _IGNORED
_EVENT = re.compile(r"@on\w+$|On[A-Z]\w*$|\w+Changed$|@bind[\w-]*:after$")


def razor_code(text: str) -> Source:
    reader = _Reader(text)
    reader.markup(reader.body, 0)
    whole = reader.usings
    whole.write(f"partial class {TEMPLATE}", 0)
    for model in reader.models[:1]:
        whole.copy(*model, "(", " Model)")
    for index, base in enumerate(reader.bases):
        whole.copy(*base, "," if index else ":")
    whole.write("{", 0)
    whole.extend(reader.members)
    whole.extend(reader.attributes)
    whole.write(f"async void {TEMPLATE}() {{", 0)
    whole.extend(reader.body)
    whole.write("}}", len(text))
    return whole.source()


class _Reader:
    """Each method is given where to write and where to start, and returns where it stopped."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.usings, self.members, self.attributes, self.body = (Transcript(text) for _ in range(4))
        self.bases: list[tuple[int, int]] = []
        self.models: list[tuple[int, int]] = []
        self._components: list[str] = []  # Those that are open.
        self._depth = 0

    def markup(self, code: Transcript, position: int, one_element: bool = False, end: int | None = None) -> int:
        text, outer, depth = self.text, None, 0
        end = len(text) if end is None else end
        while found := _IN_MARKUP.search(text, position, end):
            name = found[2]
            if found[0] == "@":
                position = self._transition(code, found.end())
                continue
            if not name:
                position = found_or_end(text, "-->", found.end())
            elif found[1]:
                position, depth = found_or_end(text, ">", found.end()) + 1, depth - (name == outer)
                if self._components[-1:] == [name]:
                    self._components.pop()
            else:
                outer = outer or name
                position, is_open = self._tag(code, found)
                depth += is_open and name == outer
            if one_element and depth <= 0:
                return position if name else position + len("-->")
        return max(position, end)

    def _tag(self, code: Transcript, tag: re.Match[str]) -> tuple[int, bool]:
        """Also whether the element has content."""
        text, name, position = self.text, tag[2], tag.end()
        is_component = name[0].isupper() and not name.isupper() and bool(_PATH.fullmatch(name))
        if is_component:
            path = ".".join(one.rpartition(".")[2] for one in (TEMPLATE, *self._components[-1:], name))
            code.write(f"new {path}();", tag.start())
        while (found := _IN_TAG.search(text, position)) and not found[0].endswith(">"):
            position = found.end()
            if found[0] == "@":
                position = self._transition(code, position)
            elif found[2]:
                position = self._value(code, found[1], position, found[2], is_component)
        is_open = bool(found and found[0] == ">" and name.lower() not in VOID_ELEMENTS)
        self._components += [name] * (is_open and is_component)
        if found and is_open and name == "script":  # In a script, `a <b` starts no element.
            stop, position = found_or_end(text, "</script", found.end()), found.end()
            while (at := text.find("@", position, stop)) >= 0:
                position = self._transition(code, at + 1)
            return max(position, stop), True
        return found.end() if found else len(text), is_open

    def _value(self, code: Transcript, name: str, start: int, quote: str, is_component: bool) -> int:
        """A component's parameter is C# unless its type is `string`. That is not known here, so its look decides."""
        text, position = self.text, start
        is_event = bool(_EVENT.match(name)) and (is_component or name[0] == "@")
        if (path := _PATH.match(text, start)) and text.startswith(quote, path.end()) and is_event:
            code.copy(start + text.startswith("@", start), path.end(), after=f"({TEMPLATE});")
            return path.end() + 1
        is_directive = name[0] == "@" and not name.endswith((":event", ":format")) and name != "@formname"
        is_code = not text.startswith("@", start) and (
            is_directive or (is_component and _CALL_OR_LAMBDA.match(text, start))
        )
        if is_code:
            while (found := _IN_CODE_VALUE[quote].search(text, position)) and found[0] != quote:
                position = closing(text, found.start(), _BRACKETS) + 1
            end = found.start() if found else len(text)
            code.copy(start, end, "_ = (", ");")
            return end + 1
        while (found := _IN_VALUE[quote].search(text, position)) and found[0] == "@":
            position = self._transition(code, found.end())
        return found.end() if found else len(text)

    def _transition(self, code: Transcript, start: int) -> int:
        """What follows an `@` in markup."""
        text, mark = self.text, self.text[start : start + 1]
        if mark == "*":
            return found_or_end(text, "*@", start + 1) + 2
        if mark == "(":
            code.copy(start + 1, end := closing(text, start, _BRACKETS), "_ = (", ");")
            return end + 1
        if mark == "{":
            return self._code(code, start + 1) + 1
        word = _WORD.match(text, start)
        if not word or (start > 1 and text[start - 2].isalnum()):  # `@@`, or an address.
            return start + (mark == "@")
        name, position = word[0], word.end()
        if name in ("code", "functions") and (brace := _BRACE.match(text, position)):
            return self._code(self.members, brace.end()) + 1
        if name in _STATEMENTS and (name != "using" or text[position : position + 20].lstrip().startswith("(")):
            return self._statement(code, start)
        if name in _DIRECTIVES and text[position : position + 1].strip() == "" and self._starts_line(start - 1):
            return self._directive(name, position)
        while member := _MEMBER.match(text, position):
            position = member.end()
            if not member[0].strip("?!"):
                position = min(len(text), closing(text, position, _BRACKETS) + 1)
        code.copy(start, position, "_ = ", ";")
        return position

    def _starts_line(self, position: int) -> bool:
        return not self.text[max(0, position - 80) : position].rpartition("\n")[2].strip("\ufeff \t")

    def _directive(self, name: str, start: int) -> int:
        line = self.text[start : found_or_end(self.text, "\n", start)]
        if name == "section":
            return start
        end = start + len(line.partition("@*")[0].rstrip().rstrip(";"))
        if name == "page":
            self.body.write(f"{RAZOR_PAGE}({self.text[start:end]});", start)
        elif name == "using":
            self.usings.copy(start, end, "using", ";")
        elif name == "inject":
            self.members.copy(start, end, "protected", " { get; }")
        elif name == "attribute":
            self.attributes.copy(start, end)
        elif name == "layout":
            self.body.write(f"new {TEMPLATE}.{self.text[start:end].rpartition('.')[2]}();", start)
        elif name not in _IGNORED and end > start:
            (self.models if name == "model" else self.bases).append((start, end))
        return end

    def _statement(self, code: Transcript, start: int) -> int:
        """`@if (...) { ... } else { ... }`, and the like."""
        text, is_do = self.text, self.text.startswith("do", start)
        while True:
            position = start
            while (header := _HEADER.match(text, position)) and header[1]:
                position = closing(text, header.end() - 1, _BRACKETS) + 1
            if not header:
                return max(position, start + 1)
            code.copy(start, header.end() + 1)
            position = self._code(code, header.end() + 1)
            code.write("}", position)
            if is_do and (condition := _WHILE.match(text, position + 1)):
                code.copy(position + 1, end := closing(text, condition.end() - 1, _BRACKETS) + 1, after=";")
                return end
            if not (following := _GOES_ON.match(text, position + 1)):
                return position + 1
            start = following.end()

    def _code(self, code: Transcript, start: int) -> int:
        """Up to the brace that ends it. Where a statement may start, so may markup."""
        text, position, depth, previous = self.text, start, 0, "{"
        self._depth += 1
        while self._depth < MAX_NESTING and (token := _IN_CODE.search(text, position)):
            previous = text[position : token.start()].rstrip()[-1:] or previous
            mark, position = token[0], token.end()
            depth += (mark == "{") - (mark == "}")
            if depth < 0:
                position = token.start()
                break
            if mark in ("@*", "@:", "@<") or (mark in ("@", "<") and previous in "{};:"):
                code.copy(start, token.start())
                start = position = self._markup_in_code(code, mark, position)
            elif not token["comment"]:
                previous = mark[-1]
        else:
            position = len(text)
        self._depth -= 1
        code.copy(start, position)
        return position

    def _markup_in_code(self, code: Transcript, mark: str, position: int) -> int:
        if mark == "@:":
            return self.markup(code, position, end=found_or_end(self.text, "\n", position))
        if mark == "<":
            return self.markup(code, position - 1, one_element=True)
        if mark == "@<":  # Markup as a value.
            code.write("() => {", position)
            position = self.markup(code, position - 1, one_element=True)
            code.write("}", position)
            return position
        return self._transition(code, position - (mark == "@*"))
