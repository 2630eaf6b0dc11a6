"""Turns Svelte and Astro files, whose markup has its code in braces, into TypeScript."""

import re

from librarian.languages.embedded import Source
from librarian.languages.transcript import brackets_outside, closing, found_or_end
from librarian.languages.typescript.markup import PATH, Component, camel_case, code_end

MAX_NESTING = 60  # Of markup in code in markup. Each level takes five of Python's stack frames.
_START = re.compile(r"<!--|\{|<(/?)([A-Za-z][\w.:-]*|(?=>))")
_IN_TAG = re.compile(r"""/?>|\{|([^\s"'`<>/={}]++)(\s*+=\s*+["'`]?)?""")
_IN_QUOTES = {quote: re.compile(f"[{quote}{{]") for quote in "\"'"}
_KEYWORD = re.compile(r"\s*+(?:([#:@]|/(?![/*]))(else\s+if|\w+)|\.\.\.)?")
_ONLY_COMMENTS = re.compile(r"(?>(?:\s|//[^\n]*+|/\*(?>(?:[^*]|\*(?!/))*)\*/)*)")
_EACH = re.compile(r"\sas\s+(?!const\b)")
_NAME = re.compile(r"[\w$]*")
_INDEX = re.compile(r"(?:\s*,\s*([\w$]+))?")
_SETTLED = re.compile(r"\s(?:then|catch)(?:\s|$)")
_TOKENS = brackets_outside(r""""[^"\n]*"|'[^'\n]*'""")
_FUNCTION_DIRECTIVES = ("use", "transition", "in", "out", "animate")
_EVENT = re.compile(r"on(?!$|ce$|e$|line|ly|board)")
_FRONT_MATTER = re.compile(r"\W*?^---", re.MULTILINE)
_FRONT_MATTER_END = re.compile(r"^[ \t]*---|\Z", re.MULTILINE)
_NEXT_ELEMENT = re.compile(r"\s*+<[A-Za-z>!]")


def svelte_code(text: str) -> Source:
    reader = _Svelte(text)
    reader.read(0)
    return reader.source()


def astro_code(text: str) -> Source:
    reader, position = _Astro(text), 0
    if (start := _FRONT_MATTER.match(text, 0, 200)) and (end := _FRONT_MATTER_END.search(text, start.end())):
        reader.scripts.copy(start.end(), end.start(), after=";")
        position = end.end()
    reader.read(position)
    return reader.source()


class _Reader(Component):
    def read(self, position: int, is_in_code: bool = False) -> int:
        """To the end of the file, or in code to the end of the elements that stand side by side."""
        text, depth = self.text, len(self.elements)
        while found := _START.search(text, position):
            position = found.end()
            if found[0] == "<!--":
                position = found_or_end(text, "-->", position) + len("-->")
            elif found[0] == "{":
                position = self.braces(position, "")
            elif found[1]:
                self.close(found[2], position)
                position = found_or_end(text, ">", position) + 1
            else:
                position = self._element(found)
            if is_in_code and len(self.elements) <= depth and not _NEXT_ELEMENT.match(text, position):
                return position
        return len(text)

    def _element(self, tag: re.Match[str]) -> int:
        text, name, position = self.text, tag[2], tag.end()
        if (name[:1].isupper() or "." in name) and name != "Fragment" and PATH.fullmatch(name):
            self.markup.write(f"{name}();", tag.start())
        closer, is_raw = "", name in ("script", "style")
        while (found := _IN_TAG.search(text, position)) and not found[0].endswith(">"):
            position, is_raw = found.end(), is_raw or found[1] == "is:raw"
            if found[0] == "{":
                position = self.braces(position, "...")
            else:
                closer += self.directive(found)
                if found[2] and found[2][-1] in "\"'`":
                    position = self.quoted(position, found[2][-1])
                elif found[2] and text.startswith("{", position):
                    position = self.braces(position + 1, found[1])
        if not found:
            position = len(text)
        elif is_raw and found[0] == ">":
            position = self.raw(name, tag.start(), found.end())
        else:
            position = found.end()
        self.open(name, closer, position, is_empty=is_raw or not found or found[0] == "/>")
        return position

    def directive(self, attribute: re.Match[str]) -> str:
        """Writes what an attribute's name means, and gives the code that ends any scope that it opens."""
        return ""

    def quoted(self, position: int, quote: str) -> int:
        end = found_or_end(self.text, quote, position)
        if quote == "`":
            self.markup.copy(position, end, "`", "`;")
        return end + 1

    def braces(self, start: int, attribute: str) -> int:
        """Writes the code that starts after an opening brace, and gives the position after the closing one."""
        raise NotImplementedError


class _Astro(_Reader):
    _depth = 0

    def braces(self, start: int, attribute: str) -> int:
        copied = start

        def read_markup(position: int) -> int:
            nonlocal copied
            self.markup.copy(copied, position)
            self.markup.write("(() => {", position)
            copied = self.read(position, is_in_code=True)
            self.markup.write("})", copied)
            return copied

        self._depth += 1
        self.markup.write("[", start)  # Takes a spread, and nothing but a comment.
        end = code_end(self.text, start, read_markup if self._depth < MAX_NESTING else None)
        self.markup.copy(copied, end)
        self.markup.write("];", end)
        self._depth -= 1
        return end + 1


class _Svelte(_Reader):
    def directive(self, attribute: re.Match[str]) -> str:
        kind, _, name = attribute[1].partition("|")[0].partition(":")
        if not PATH.fullmatch(name := camel_case(name)):
            return ""
        if kind in _FUNCTION_DIRECTIVES:
            self.markup.write(f"{name}();", attribute.start())
        elif kind == "let":
            self.markup.write("{" if attribute[2] else f"{{ let {name};", attribute.start())
            return "}"
        return ""

    def quoted(self, position: int, quote: str) -> int:
        while quote in _IN_QUOTES and (found := _IN_QUOTES[quote].search(self.text, position)):
            if found[0] == quote:
                return found.end()
            position = self.braces(found.end(), "")
        return position if quote == "`" else len(self.text)

    def braces(self, start: int, attribute: str) -> int:
        text, code = self.text, self.markup
        keyword = _KEYWORD.match(text, start)
        sign, word, start = (keyword[1], keyword[2], keyword.end()) if keyword else (None, None, start)
        end = code_end(text, start)
        if sign == "/":
            self.close(f"#{word}", end)
        elif sign == "#":
            self._block(word or "", start, end)
        elif word == "const" or attribute.startswith("let:"):
            code.copy(start, end, "let ", ";" if word else " = null;")
        elif word in ("then", "catch"):
            code.copy(start, end, "let ", " = null;")
        elif PATH.fullmatch(text, start, end) and _is_called(attribute, text[start:end].strip()):
            code.copy(start, end, after="();")
        elif not _ONLY_COMMENTS.fullmatch(text, start, end):
            code.copy(start, end, "(", ");")
        return end + 1

    def _block(self, word: str, start: int, end: int) -> None:
        text, code = self.text, self.markup
        self.open(f"#{word}", "}", start)
        if word == "snippet":
            code.copy(start, end, "function ", " {")
        elif word == "each" and (dividers := list(_EACH.finditer(text, start, end))):
            at = dividers[-1].end()
            name = _NAME.match(text, at, end)
            stop = name.end() if name and name[0] else min(end, closing(text[at:end], 0, _TOKENS) + at + 1)
            code.write(f"for (const {text[at:stop]} of", at)
            code.copy(start, dividers[-1].start(), "(", ")")
            index = _INDEX.match(text, stop, end)
            code.write(f") {{ let {index[1]};" if index and index[1] else ") {", stop)
            code.copy(index.end() if index else stop, end, after=";")
        else:
            settled = _SETTLED.search(text, start, end) if word == "await" else None
            code.write("{", start)
            code.copy(start, settled.start() if settled else end, "(", ");")
            code.copy(settled.end() if settled else end, end, "let ", " = null;")


def _is_called(attribute: str, path: str) -> bool:
    """An event's handler, or the component of `<svelte:component>`."""
    is_handler = bool(_EVENT.match(attribute)) and path not in ("null", "undefined", "true", "false")
    return is_handler or (attribute == "this" and path[0].isupper())
