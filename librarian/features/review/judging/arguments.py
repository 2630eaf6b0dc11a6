"""Arguments that go by name: Python's keywords, a dataclass's fields and TypeScript's object literals."""

import re
from collections.abc import Iterator, Sequence

from librarian.features.code.resolution.namesakes import TYPE
from librarian.features.code.resolution.project import Symbol
from librarian.features.code.resolution.values import Named, Written
from librarian.features.review.changes.signatures import Parameter
from librarian.features.review.changes.tokens import split, tokens
from librarian.features.review.judging.certainty import is_certain, is_reshaped, lineage, may_be_another, may_have
from librarian.features.review.judging.codebase import Fault, Judged, suggestion, title
from librarian.features.review.judging.members import member_names
from librarian.languages import expressions as ex
from librarian.languages.usage import Record, Use
from librarian.text import counted, some

RULE = "unfit-call"


def python_misfit(parameters: Sequence[Parameter], positional: int, keywords: Sequence[str]) -> str:
    if any("lambda" in one.default and ":" not in one.default for one in parameters if one.default):
        return ""  # The lambda's commas were taken for the function's.
    slash = next((at for at, one in enumerate(parameters) if one.name == "/"), 0)
    parameters = [one for one in parameters if one.name != "/"]
    stars = [one.declared.count("*") for one in parameters]
    places = next((at for at, star in enumerate(stars) if star), len(parameters))
    takes_more = any(star == 1 and len(one.declared) > 1 for star, one in zip(stars, parameters, strict=True))
    if positional > places and not takes_more:
        return f"passes {counted(positional - places, 'argument')} too many"
    filled = min(positional, places)
    named = {one.name: at for at, one in enumerate(parameters) if not stars[at] and at >= slash}
    for keyword in keywords:
        if named.get(keyword, filled) < filled:
            return f"passes {keyword} twice"
        if keyword not in named and 2 not in stars:
            near = suggestion(keyword, named).replace(" Did", " (did").replace("?", "?)")
            return f"passes {keyword}, which is no parameter{near}"
    left = [one for at, one in enumerate(parameters) if at >= filled and not stars[at] and one.default is None]
    lacking = [one.name for one in left if one.name not in keywords or one.name not in named]
    return f"lacks {some(lacking)}" if lacking else ""


def unfit_fields(file: Judged, use: Use, made: Symbol) -> Iterator[Fault]:
    """A call of a type whose constructor is implied: a dataclass, a tuple struct, or a Java class that has none."""
    code, given, reason = file.code, use.positional or 0, ""
    if file.language == "rust" and made.declaration.parameters and "cfg" not in code.source(made):
        reason = f"passes {counted(given, 'argument')}" * (given != len(made.declaration.parameters))
    elif (
        file.language == "java"
        and made.kind == "class"
        and made.path.endswith(".java")
        and use.expr[1][0] == ex.INSTANCE
    ):
        is_written = (
            "record" in code.header(made) or "lombok" in code.text(made.path) or code.file(made.path).facts.problems
        )
        reason = f"passes {counted(given, 'argument')}" * (given > 0 and not is_written)
    elif file.language == "python" and use.expr[1][0] != ex.SELF and not may_have(file, made, "__init__"):
        classes = [one for one in lineage(file, made)[::-1] if {"dataclass"} & {*code.header(one)}]
        is_plain = not any(
            re.search(r"""kw_only|KW_ONLY|init *=|["'][\w.]*ClassVar""", code.source(one)) for one in classes
        )
        if classes and is_plain and not may_be_another(file, use, [made]):
            reason = python_misfit(
                list({one.name: one for each in classes for one in _fields(file, each)}.values()), given, use.keywords
            )
    if reason and is_certain(file, use.expr[1], file.path):
        yield Fault(RULE, use.line, use.name, title(made), f"This call to {use.name} {reason}: {code.signature(made)}")


def _fields(file: Judged, dataclass: Symbol) -> Iterator[Parameter]:
    for one in file.code.project.symbols(dataclass.path).values():
        if one.declaration.parent == dataclass.declaration.key and one.kind == "field":
            declared, *value = split(tokens(file.code.signature(one), "python"), "=") or [()]
            if declared[1:2] == (":",) and "ClassVar" not in declared and "assigned" not in one.declaration.modifiers:
                is_cut = file.code.signature(one).endswith("…")
                yield Parameter(declared[:1], (), () if value or is_cut else None, declared[0])


def unfit_record(file: Judged, use: Use, function: Symbol, position: int, record: Record) -> Iterator[Fault]:
    """TypeScript refuses an object literal with a property that its parameter's type lacks."""
    code, parameters = file.code, function.declaration.parameters
    written = code.shape(function).parameters[position : position + 1]
    if position >= len(parameters) or parameters[position][0] != ex.INSTANCE or not written:
        return
    named = file.evaluator.denote(parameters[position][1], function.path, (), TYPE)
    if not isinstance(named, Named) or {"|", "&", "extends"} & {*written[0].declared}:
        return
    symbol, required = named.symbols[0], []
    if symbol.kind == "interface":
        known = member_names(file, symbol)
        extra = [key for key in record.keys if not may_have(file, symbol, key)]
        fields = (one for name in sorted(known) for one in file.evaluator.types.own_members(symbol, name))
        required = [one.declaration.name for one in fields if "?" not in code.signature(one).partition(":")[0]]
    elif symbol.kind == "type" and isinstance(
        held := file.evaluator.evaluate(parameters[position], function.path), Written
    ):
        body = split(tokens(code.source(symbol), "typescript"), "=", angles=True)[-1]
        if held.expr[0] != ex.RECORD or body[:1] != ("{",) or any(len(split(body, one)) > 1 for one in "|&?"):
            return
        known = {key for key, _ in held.expr[1]}
        extra = [key for key in record.keys if key not in body]
        required = [key for key in known if re.search(rf"(?m)^  {re.escape(key)}:", code.source(symbol))]
    else:
        return
    for key in extra if known else ():
        yield Fault(
            RULE, use.line, key, title(symbol), f"{title(symbol)} has no property {key}.{suggestion(key, known)}", False
        )
    required = [] if is_reshaped(file, symbol) else required
    if record.is_whole and (
        lacking := sorted(key for key in required if key not in record.keys and key.isidentifier())
    ):
        yield Fault(RULE, use.line, lacking[0], title(symbol), f"This {title(symbol)} lacks {some(lacking)}.", False)
