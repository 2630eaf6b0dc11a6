"""Members that a fully known type lacks or hides, and literals with the wrong fields."""

import re
from collections.abc import Iterator

from librarian.features.code.resolution.namesakes import TYPE, VALUE
from librarian.features.code.resolution.project import ATTACHED, EXTENSIONS, Symbol, is_type
from librarian.features.code.resolution.values import Instance, Named, Value
from librarian.features.review.judging.certainty import heirs, hides_fields, lineage, may_have
from librarian.features.review.judging.codebase import Fault, Judged, suggestion, title
from librarian.features.review.judging.dialects import ENUM_MEMBERS
from librarian.languages import expressions as ex
from librarian.languages.usage import Match, Record, Use
from librarian.text import some

RULE = "missing-member"
_NARROWING = ("python", "typescript", "php", "kotlin")  # A test of its class gives an object a subtype's members.


def missing_member(file: Judged, of: Value, name: str, line: int, is_method: bool) -> Iterator[Fault]:
    symbol = of.symbol if isinstance(of, Instance) else of.symbols[0] if isinstance(of, Named) else None
    if not symbol or not is_type(symbol) or (isinstance(of, Named) and symbol.kind == "type"):
        return
    if (file.is_untyped and not is_method) or (file.language == "java" and not symbol.path.endswith(".java")):
        return
    if _is_general(file, symbol, name, is_method) or may_have(file, symbol, name, is_method):
        return
    if file.language in _NARROWING and not (isinstance(of, Instance) and of.exact):
        is_mixin = symbol.kind == "trait" or re.search(r"Mixin|^_?Base|Base$", symbol.declaration.name)
        if (is_mixin and not file.dialect.is_checked) or any(may_have(file, one, name) for one in heirs(file, symbol)):
            return
    if not _is_supplied(file, symbol, name, is_method):
        message = f"{title(symbol)} has no member {name}.{suggestion(name, member_names(file, symbol))}"
        yield Fault(RULE, line, name, title(symbol), message)


def _is_general(file: Judged, symbol: Symbol, name: str, is_method: bool) -> bool:
    universal = file.dialect.universal
    if universal is None or not name.lstrip("#$").isidentifier() or name.startswith("__"):
        return True
    if symbol.kind == "enum" and file.language == "csharp":
        return is_method
    if symbol.kind == "enum" and name in ENUM_MEMBERS.get(file.language, ()):
        return True
    return name in universal and (is_method or file.language != "rust")


def _is_supplied(file: Judged, symbol: Symbol, name: str, is_method: bool) -> bool:
    """By something that is no part of the type."""
    code, text, word = file.code, file.file.source.text, re.escape(name)
    if file.view.indexed(EXTENSIONS, name) or (
        file.dialect.supplying and code.has_anywhere(name.lstrip("$"), file.dialect.supplying)
    ):
        return True
    if file.language == "php" and name.startswith("$"):
        written = rf"[&\w] ?{word}\b|->{re.escape(name[1:])} *="
        if any(re.search(written, code.source(one)) for one in lineage(file, symbol)):
            return True
    if file.language in ("python", "typescript", "php"):  # `"name" in object`, or a test of a type that is no heir.
        guard = rf"""["']{word}["'] in |(?:attr|_exists)\(.*["']{word}["']"""
        return bool(re.search(guard, text))
    if file.language == "rust":  # A macro, or a trait that is implemented for every type.
        own = r"(?s)\A(?=.*?\bfn NAME\b).*?\bimpl ?<[^\n]{1,200} for &?[A-Z]\b"
        given = r"! ?[({][^;.]{0,300}?\bNAME\b(?!\()"
        twins = file.view.members(symbol.path, symbol.declaration.parent, symbol.declaration.name)[1:]
        if twins or code.is_unread(name) or file.view.indexed(ATTACHED, f"{symbol.declaration.name}.{name}"):
            return True  # Another `cfg` may put a namesake in this type's place.
        return is_method and (code.has_anywhere(name, own) or code.has_anywhere(name, given))
    if file.language == "java":
        if re.search(rf"\.\.\. *{word}\)", code.signature(symbol)):
            return True  # A record's last component.
        if name == "length" and not is_method:
            return True  # Of an array, which the resolver may take for its element.
        # An anonymous class has members of its own.
        anonymous = rf"\bnew [\w.]*\b{re.escape(symbol.declaration.name)}\b[^;{{]{{0,400}}\) *\{{"
        return any(one.declaration.name == name for one in file.symbols) and bool(re.search(anonymous, text))
    if file.language == "kotlin":
        accessors = (f"get{name[:1].upper()}{name[1:]}", re.sub(r"^[gs]et(.)", lambda one: one[1].lower(), name))
        is_written = any(name in code.file(one.path).words and one.path != file.path for one in lineage(file, symbol))
        is_imported = any(one.name in (name, "*") or one.alias == name for one in file.file.facts.imports)
        return is_written or is_imported or any(may_have(file, symbol, one) for one in accessors)
    if file.language in ("c", "csharp"):  # The members of nameless unions, events and the like are not read.
        return any(re.search(rf"(?<![.>])\b{word}\b *[;,:\[{{=]", code.source(one)) for one in lineage(file, symbol))
    return False


def member_names(file: Judged, symbol: Symbol) -> set[str]:
    names, project = set[str](), file.code.project
    for one in lineage(file, symbol):
        entries = file.code.file(one.path).facts.declarations.entries
        names |= {each.name for each in entries if each.parent == one.declaration.key and each.kind != "constructor"}
        if file.language in ("go", "rust"):
            key = re.compile(rf"(?m)^{ATTACHED} \S+ {re.escape(one.declaration.name)}\.(\w+)$")
            names.update(name for listing in project.listings.values() for name in key.findall(listing.keys))
    return names


def hidden_member(file: Judged, found: Named, line: int) -> Iterator[Fault]:
    if all(one.path != file.path and _is_hidden(file, one) for one in found.symbols):
        first = found.symbols[0]
        message = f"{title(first)} is private to {first.path}."
        yield Fault(RULE, line, first.declaration.name, f"private {title(first)}", message, is_sure=False)


def _is_hidden(file: Judged, symbol: Symbol) -> bool:
    if file.language == "go":
        return symbol.declaration.name[:1].islower() and file.view.package(symbol.path) != file.view.package(file.path)
    if "private" not in symbol.declaration.modifiers or symbol.kind == "macro":
        return False
    if file.language == "rust":  # A module's own modules see it. What `Deref` leads to may have a public namesake.
        inside = re.sub(r"(?:(?:^|/)(?:mod|lib|main))?\.rs$", "", symbol.path)
        owner = file.evaluator.types.owner(symbol)
        is_plain = not owner or (
            owner.kind == "struct"
            and not any(getattr(one, "name", "") == "Deref" for one in file.evaluator.types.bases(Instance(owner)))
        )
        return is_plain and not file.path.startswith(inside) and "#[path" not in file.code.text(symbol.path)
    is_member = symbol.declaration.parent is not None and symbol.path.endswith(".java")
    return file.language == "java" and is_member and "lombok" not in file.code.text(symbol.path)


def wrong_kind(file: Judged, use: Use, of: Value, found: Named) -> Iterator[Fault]:
    """In Rust, a method that is read as a field."""
    is_read = file.language == "rust" and use.kind == "value" and isinstance(of, Instance)
    if is_read and all(one.kind == "method" for one in found.symbols):
        is_field = re.search(rf"\.{re.escape(use.name)}\b(?![(:])", file.file.source.lines[use.line - 1])
        if is_field and isinstance(of, Instance) and not hides_fields(file, of.symbol, use.name):
            yield Fault(
                RULE, use.line, use.name, title(of.symbol), f"{title(found.symbols[0])} is a method, not a field."
            )


def wrong_fields(file: Judged, symbol: Symbol, record: Record, line: int) -> Iterator[Fault]:
    """Of a struct's literal in Go or Rust."""
    if symbol.kind != "struct" or file.code.file(symbol.path).facts.problems:
        return
    fields = _children(file, symbol, ("field",))
    known = {*(one.declaration.name for one in fields), *map(ex.last_name, symbol.declaration.bases)}
    twins = file.view.members(symbol.path, symbol.declaration.parent, symbol.declaration.name)
    if file.language == "go":
        for key in record.keys:
            if key not in known and not may_have(file, symbol, key, False):
                yield Fault(
                    RULE, line, key, title(symbol), f"{title(symbol)} has no field {key}.{suggestion(key, known)}"
                )
    elif record.is_whole and len(twins) == 1 and "union" not in file.code.header(symbol):
        lacking = [one.declaration.name for one in fields if "cfg" not in file.code.header(one)]
        if lacking := [name for name in lacking if name not in record.keys]:
            yield Fault("unfit-call", line, lacking[0], title(symbol), f"This {title(symbol)} lacks {some(lacking)}.")


def missing_variants(file: Judged, match: Match) -> Iterator[Fault]:
    named = [
        file.evaluator.denote(one, file.path, (), TYPE if one[0] == ex.INSTANCE else VALUE) for one in match.variants
    ]
    variants = [one.symbols[0] for one in named if isinstance(one, Named)]
    enum = file.view.parent(variants[0]) if variants and len(variants) == len(named) else None
    if enum and enum.kind == "enum" and all(file.view.parent(one) is enum for one in variants):
        left = [one for one in _children(file, enum, ("constant", "struct")) if one not in variants]
        left = [one for one in left if "cfg" not in file.code.header(one) and not _is_impossible(file, one)]
        if names := [one.declaration.name for one in left]:
            message = f"This match of {title(enum)} has no arm for {some(names)}."
            yield Fault("unimplemented", match.line, names[0], title(enum), message)


def _is_impossible(file: Judged, variant: Symbol) -> bool:
    """It holds a type that has no values, so it needs no arm."""
    held = re.findall(r"[(:,] ?([A-Z]\w*)", file.code.source(variant))
    return "Infallible" in file.code.source(variant) or any(
        file.code.has_anywhere(one, r"\benum NAME \{\}", False) for one in held
    )


def _children(file: Judged, symbol: Symbol, kinds: tuple[str, ...]) -> list[Symbol]:
    symbols = file.code.project.symbols(symbol.path).values()
    return [one for one in symbols if one.declaration.parent == symbol.declaration.key and one.kind in kinds]
