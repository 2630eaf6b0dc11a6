"""Splits SQL of any dialect into statements, and reads those that create, alter or drop a table."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from librarian.sources.declared.record import Declared

_DOWN = re.compile(r"^--\s*(?:\+goose|\+migrate|migrate:|//@|#? ?!)\s*(?:downs?|undo)\b", re.I | re.M)
_TOKEN = re.compile(
    r"""(?P<noise>--.*|/\*[\s\S]*?(?:\*/|\Z))|(?P<name>[^\W\d](?>(?:[\w$](?!\{))*)|"[^"\n]*"|`[^`\n]*`"""
    r"""|\[[^\W\d][\w ]*\])|'(?>(?:[^'\\]|''|\\[^'])*)\\?'?|\$\{\}\w*|\{\{[^{}]*\}\}|%\(\w+\)s|%s|\$?\d\w*|::|\S"""
)
_HEAD = re.compile(
    r"(create|alter|drop|rename) (?:(?:unlogged|virtual|or replace|cached) )*table (?:if (?:not )?exists )?(?:only )?"
)
_DEFINING = ("create", "alter", "drop", "rename", "do", "begin", "if")
_CONSTRAINTS = ("constraint", "primary", "foreign", "unique", "check", "exclude", "fulltext", "spatial", "like")
_NOT_COLUMNS = (*_CONSTRAINTS, "index", "key", "partition", "projection", "default", "not")

Parts = dict[str, list[str]]


class Token(NamedTuple):
    text: str  # A name has no quotes.
    word: str  # In lower case. Empty for a name in quotes, which is never a keyword.
    is_name: bool
    line: int  # From 0.


def split(text: str, verbs: Collection[str] = ()) -> Iterator[list[Token]]:
    """Each statement, or those that start with one of some verbs, so that a dump's data costs little."""
    tokens: list[Token] = []
    line = position = 0
    is_wanted: bool | None = None
    for found in _TOKEN.finditer(text):
        written = found[0]
        if written == ";" or (written == "GO" and text[found.start() - 1] == "\n"):
            yield from [tokens] if tokens else []
            tokens, is_wanted = [], None
        elif found.lastgroup != "noise" and is_wanted is not False:
            line, position = line + text.count("\n", position, found.start()), found.start()
            is_wanted = is_wanted or not verbs or written.lower() in verbs
            is_quoted = found.lastgroup == "name" and written[0] in '"`['
            name, word = (written[1:-1], "") if is_quoted else (written, written.lower())
            tokens += [Token(name, word, found.lastgroup == "name", line)] if is_wanted else []
            if word == "values" and verbs and tokens and tokens[0].word == "insert":
                is_wanted = False
    yield from [tokens] if tokens else []


def sql_file(text: str) -> Iterator[Declared]:
    return statements(_DOWN.split(text)[0])


def statements(text: str) -> Iterator[Declared]:
    for tokens in split(text, _DEFINING):
        if tokens[0].word in ("do", "begin", "if"):  # A block, whose first statement has no semicolon before it.
            tokens = tokens[next((at for at, one in enumerate(tokens) if one.word in _DEFINING[:3]), 0) :]
        if head := _HEAD.match(" ".join(one.word or '"' for one in tokens[:12]) + " "):
            yield from _definition(head[1], tokens[head[0].count(" ") :], tokens[0].line + 1)


def _definition(verb: str, tokens: list[Token], line: int) -> Iterator[Declared]:
    for listed in _items(tokens) if verb in ("drop", "rename") else [tokens]:
        name, rest = _qualified(listed)
        parts: Parts = defaultdict(list)
        # A partition is no table of its own, and "create table failed" is a message.
        if not name or (verb == "create" and _word(rest, 0) not in ("(", "as", "like", "using", "on", "select")):
            continue
        if verb == "create":
            if sum((one.word == "(") - (one.word == ")") for one in rest):
                yield Declared(line, "unread", "schemas", "", f"the definition of {name} has unbalanced brackets")
                continue
            start = next((at for at, one in enumerate(rest) if one.word in ("(", "as")), len(rest))
            for item in _items(rest[start + 1 :]) if _word(rest, start) == "(" else ():
                _element(item, parts)
        elif verb != "drop":
            for action in _items(rest) if verb == "alter" else [[Token("", "rename", True, 0), *rest]]:
                _action(action, parts)
        kind = "table" if verb == "create" else "migration"
        yield Declared(line, kind, "sql", verb.replace("rename", "alter"), name, dict(parts))


def _word(tokens: list[Token], index: int) -> str:
    return tokens[index].word if index < len(tokens) else ""


def _name(token: Token) -> str:
    """SQLite takes a string for a name. One with a part that is filled in later is not known."""
    name = token.text if token.is_name else token.text.strip("'") if token.text[0] == "'" else ""
    return "" if "${" in name or "%" in name else name


def _qualified(tokens: list[Token]) -> tuple[str, list[Token]]:
    """A name without its schema, and what follows it."""
    at = 0
    while _word(tokens, at + 1) == "." and at + 2 < len(tokens):
        at += 2
    is_whole = tokens and not _word(tokens, at + 1).startswith(("$", "%", "{"))
    return _name(tokens[at]) if is_whole else "", tokens[at + 1 :]


def _items(tokens: list[Token]) -> list[list[Token]]:
    """Split at the commas outside brackets, up to the bracket that closes the list."""
    items: list[list[Token]] = [[]]
    depth = angles = 0
    for index, token in enumerate(tokens):
        depth += (token.word == "(") - (token.word == ")")
        opens = token.word == "<" and tokens[index - 1].word in ("struct", "map", "array")
        angles = max(0, angles + opens - (token.word == ">"))
        if depth < 0:
            break
        if token.word == "," and not depth and not angles:
            items.append([])
        else:
            items[-1].append(token)
    return [item for item in items if item]


def _element(item: list[Token], parts: Parts) -> None:
    """A column's definition, or a constraint."""
    spelled = [one.word for one in item]
    opening = spelled.index("(") if "(" in spelled else len(item)
    # `key` and `index` can name columns too, whose types have numbers in their brackets.
    lists_names = opening <= 2 and any(one.is_name for one in item[opening + 1 : opening + 2])
    is_index = spelled[0] in ("key", "index", "projection") and (
        lists_names or "type" in spelled[2:] or "using" in spelled
    )
    if spelled[0] in _CONSTRAINTS or is_index:
        names = [_name(one[0]) for one in _items(item[opening + 1 :])]
    elif (name := _name(item[0])) and _word(item, 1) != "=":
        names = [name]
        parts["columns"].append(name)
        parts["lines"].append(str(item[0].line + 1))
    else:
        return
    if "primary" in spelled:
        parts["primary_key"] += names
    if "references" in spelled and (target := _qualified(item[spelled.index("references") + 1 :])[0]):
        parts["foreign_keys"] += [f"{name} {target}" for name in names]


def _action(action: list[Token], parts: Parts) -> None:
    while _word(action, 0) == "on" and len(action) > 3:  # ClickHouse's `ON CLUSTER name`.
        action = action[3:]
    verb, is_column = action[0].word, _word(action, 1) == "column"
    rest = action[1 + is_column :]
    rest = rest[2 + (_word(rest, 1) == "not") :] if _word(rest, 0) == "if" else rest
    if not rest:
        return
    is_named = is_column or rest[0].word not in _NOT_COLUMNS
    if verb == "add":
        for item in _items(rest[1:]) if rest[0].word == "(" else [rest] if rest[0].word != "partition" else []:
            _element(item, parts)
    elif verb == "drop" and is_named:
        parts["dropped"].append(rest[0].text)
    elif verb == "rename" and is_named and _word(rest, 1) == "to" and len(rest) > 2:
        parts["renamed"].append(f"{rest[0].text} {rest[2].text}")
    elif verb == "change" and len(rest) > 1:
        parts["renamed"].append(f"{rest[0].text} {rest[1].text}")
    elif verb == "rename" and is_named:
        parts["new_name"].append(_qualified(rest[rest[0].word in ("to", "as") :])[0])


def prisma(text: str) -> Iterator[Declared]:
    """Each model, then its fields. Which of those are relations is known only with the schema's other files."""
    model = ""
    for number, line in enumerate(text.split("\n"), 1):
        code = line.partition("//")[0].strip()
        if opening := re.match(r"(\w+)\s+(\w+)\s*\{", code):
            model = opening[2] if opening[1] == "model" else ""
            yield from [Declared(number, "table", "prisma", "create", model)] if model else []
        elif model and (field := re.match(r"(\}|@@\w+|\w+)\s*(\w*(?:\[\])?)(.*)", code)):
            mapped = re.search(r'(?:^|@map)\((?:name: *)?"([^"]+)"', field[3])
            listed = re.search(r"(?:^\(|fields: *)\[([^\]]*)\]", field[3])
            parts = {"model": [model], "type": [field[2]], "mapped": [mapped[1]] if mapped else []}
            parts["fields"] = re.findall(r"\w+", listed[1]) if listed else []
            yield Declared(number, "column", "prisma", "key" if re.search(r"@id\b", field[3]) else "", field[1], parts)
            model = "" if field[1] == "}" else model
