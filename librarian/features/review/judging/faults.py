"""All the faults of one file, in one version of the code."""

import re
from collections.abc import Container, Iterator
from posixpath import dirname

from librarian.features.code.resolution.namesakes import CALLEE, TYPE, VALUE
from librarian.features.code.resolution.values import Instance, Module, Named
from librarian.features.review.judging import bare_names, calls, contracts, imports, members
from librarian.features.review.judging.certainty import is_certain, lineage
from librarian.features.review.judging.codebase import Codebase, Fault, Judged
from librarian.languages import expressions as ex
from librarian.languages.usage import Use

_UNNAMED_CONSTRUCTORS = ("base", "new", "super", "this")
_PROMISE = ("catch", "finally", "then")  # The resolver takes `import()` for the module that it promises.
_EXCUSED = re.compile(
    r"type: *ignore|pyright: *ignore|noqa(?!:)|noqa:.*F821|pylint: *disable|ty: *ignore|\b(?:raises|assertRaises\w*)\("
)
_EXCUSES_NEXT = re.compile(r"@ts-(?:ignore|expect-error)|@phpstan-ignore")


def faults_in(code: Codebase, path: str, wanted: Container[str] | None = None) -> list[Fault]:
    """With `wanted`, only uses of those names are looked at."""
    file, usage = Judged(code, path), code.usage(path)
    text, lines = file.file.source.text, ["", *file.file.source.lines, ""]
    if "@ts-nocheck" in text or path.endswith("module-info.java"):
        return []
    found = list(imports.missing_imports(file))
    if usage:
        found += contracts.broken_contracts(file)
        for use in usage.uses:
            file.evaluator.steps = 0
            is_built = use.records or use.fields or use.expected != ex.UNKNOWN or use.name in _UNNAMED_CONSTRUCTORS
            if wanted is None or use.name in wanted or is_built:
                found += _of_use(file, use)
        found += [one for match in usage.matches for one in members.missing_variants(file, match)]
    guarded = usage.guarded if usage and (not file.dialect.is_checked or file.is_untyped) else ()
    return [
        one
        for one in dict.fromkeys(found)
        if one.line not in guarded and one.line < len(lines)
        if not _EXCUSED.search(lines[one.line]) and not _EXCUSES_NEXT.search(lines[one.line - 1])
    ]


def _of_use(file: Judged, use: Use) -> Iterator[Fault]:
    evaluator, path, is_call = file.evaluator, file.path, use.kind == "call"
    named = use.expr[1] if is_call else use.expr
    named = named[1] if named[0] == ex.INSTANCE else named
    if named[0] == ex.NAME and (file.dialect.predeclared or (file.language == "typescript" and not file.is_untyped)):
        yield from () if use.is_assigned and file.language == "python" else bare_names.undefined(file, use, named)
    elif named[0] == ex.IMPORT and named[2] and file.language == "rust":
        if isinstance(module := evaluator.names.module(path, named[1]), Module):
            yield from imports.missing_in_module(file, module, named[2], use.line, "Uses")
    elif named[0] == ex.MEMBER and not (use.is_assigned and (file.is_untyped or not file.dialect.is_checked)):
        yield from _of_member(file, use, named)
    if is_call:
        yield from calls.unfit_call(file, use)
    if use.fields or use.expected != ex.UNKNOWN or (is_call and file.language == "python"):
        made = evaluator.denote(named, path, (), TYPE)
        made = Named((made.symbol,)) if isinstance(made, Instance) and use.fields else made
        if isinstance(made, Named) and len(made.symbols) == 1:
            yield from _of_construction(file, use, made)


def _of_member(file: Judged, use: Use, named: ex.Expr) -> Iterator[Fault]:
    evaluator, (_, written, name) = file.evaluator, named
    of = evaluator.settle(evaluator.denote(written, file.path, (), TYPE if use.kind == "type" else VALUE))
    found = evaluator.denote(named, file.path, (), CALLEE if use.kind == "call" else VALUE)
    if written[0] == ex.SUPER and isinstance(of, Instance) and not of.symbol.declaration.bases:
        return  # A mixin, whose parent is whatever it is mixed with.
    if not isinstance(of, Instance | Named | Module) or not is_certain(file, written, file.path):
        return
    if isinstance(found, Named):
        yield from members.hidden_member(file, found, use.line)
        yield from members.wrong_kind(file, use, of, found)
    elif isinstance(of, Module):
        if file.language != "typescript" or name not in (*_PROMISE, *(file.dialect.universal or ())):
            for fault in imports.missing_in_module(file, of, name, use.line, "Uses"):
                yield fault if _is_on_import(file, use) else fault._replace(doubt="a variable may hold something else")
    elif file.language == "go" and isinstance(of, Instance) and not isinstance(found, Instance):
        for fault in members.missing_member(file, of, name, use.line, True):
            yield fault._replace(doubt=imports.unseen_in(file, {dirname(of.symbol.path)}, name))
    elif not isinstance(found, Instance):
        is_method = use.kind == "call" or isinstance(of, Named) or f"::{name}" in file.file.source.lines[use.line - 1]
        yield from members.missing_member(file, of, name, use.line, is_method)


def _is_on_import(file: Judged, use: Use) -> bool:
    """Whether a module is called by its imported name. A variable or a parameter may hold another module, or none."""
    if file.language not in ("python", "typescript"):
        return True
    names = {one.alias or one.module.partition(".")[0] for one in file.file.facts.imports if "?" not in one.module}
    text = "".join(one.strip() + " " for one in file.file.source.lines[max(use.line - 2, 0) : use.line])
    chains = re.findall(r"(?<![\w$.])[\w$]+(?: ?\.[\w$]+)+", text)
    return any(first in names and use.name in rest for first, *rest in (re.split(r" ?\.", one) for one in chains))


def _of_construction(file: Judged, use: Use, made: Named) -> Iterator[Fault]:
    symbol = made.symbols[0]
    if file.language == "python":
        is_made = symbol.kind == "class" and use.expr[1][0] != ex.SELF and use.name == symbol.declaration.name
        if is_made and any(re.search(r"\bABC(?:Meta)?\b", file.code.signature(one)) for one in lineage(file, symbol)):
            yield from contracts.unimplemented(file, symbol, use.line)
        return
    if use.fields:
        yield from members.wrong_fields(file, symbol, use.fields, use.line)
    expected = file.evaluator.evaluate(use.expected, file.path)
    if isinstance(expected, Instance) and expected.symbol.kind == "interface" and symbol.kind == "struct":
        yield from contracts.unsatisfied(file, symbol, expected.symbol, use.line)
