"""What a type owes to its ancestors: overrides of nothing, and missing methods. Also a name that is defined twice."""

import posixpath
import re
from collections.abc import Iterator

from librarian.features.code.resolution.namesakes import CALLEE
from librarian.features.code.resolution.project import QUALIFIED, Symbol, is_function, is_static, is_type
from librarian.features.code.resolution.values import Instance, Named, Outside
from librarian.features.review.judging.certainty import is_reshaped, lineage, may_have
from librarian.features.review.judging.codebase import Fault, Judged, suggestion, title
from librarian.features.review.judging.dialects import ENUM_MEMBERS
from librarian.features.review.judging.members import member_names
from librarian.languages import expressions as ex
from librarian.languages.facts import Declaration
from librarian.text import some

_IMPLEMENTING = ("java", "kotlin", "csharp", "typescript", "php")
_UNREAD_MEMBER = {"csharp": r"\.{}", "typescript": r"""\[["']{}["']\] ?[(<:]"""}  # `void IList.Add()`, `['add']()`
_PLATFORM_FILE = re.compile(
    r"_(?:aix|amd64|android|arm|arm64|darwin|\w*bsd|dragonfly|illumos|ios|js|linux|loong64|mips\w*|plan9|ppc64(?:le)?"
    r"|riscv64|s390x|solaris|wasip1|wasm|windows|zos|386)(?:_test)?\.go$|(?:^|/)[_.]"  # Go skips the last kind.
)


def broken_contracts(file: Judged) -> Iterator[Fault]:
    for symbol in file.symbols:
        file.evaluator.steps = 0
        is_heir = symbol.kind in ("class", "struct") and symbol.declaration.bases and file.language in _IMPLEMENTING
        if symbol.kind == "method" and _says_override(file, symbol):
            yield from _override(file, symbol)
        elif symbol.kind == "method" and file.language in ("python", "typescript", "php"):
            yield from _narrower(file, symbol)
        elif is_heir and not {"abstract", "sealed", "expect", "declare", "partial"} & {*file.code.header(symbol)}:
            yield from unimplemented(file, symbol, _line(file, symbol))
        if file.language == "go":
            yield from _duplicate(file, symbol)
    for block in file.file.facts.declarations.entries if file.language == "rust" else ():
        file.evaluator.steps = 0
        if block.kind == "extension":
            yield from _trait_implementation(file, block)


def _says_override(file: Judged, method: Symbol) -> bool:
    """The word may belong to another method on the same line: one before a brace, or a namesake."""
    if {"Override", "override"}.isdisjoint(re.split("[{};]", " ".join(file.code.header(method)))[-1].split()):
        return False
    name, line = method.declaration.name, _line(file, method)
    return sum(one.name == name and one.line == line for one in file.file.facts.definitions) < 2


def _line(file: Judged, symbol: Symbol) -> int:
    found = file.code.definition(symbol)
    return found.line if found else 1


def _override(file: Judged, method: Symbol) -> Iterator[Fault]:
    types, name = file.evaluator.types, method.declaration.name
    owner = types.owner(method)
    if not owner or name in (file.dialect.universal or ()) or not name.isidentifier() or name.startswith("__"):
        return
    ancestors = lineage(file, owner)[1:]
    inherited = [one for ancestor in ancestors for one in types.own_members(ancestor, name)]
    if same := [one for one in inherited if _agrees(one, method)]:
        is_public = any("public" in one.declaration.modifiers and one.path.endswith(".java") for one in same)
        if file.language == "java" and is_public and "public" not in file.code.header(method) and owner.kind == "class":
            message = f"{title(method)} must be public, as {title(same[0])} is."
            yield Fault("override", _line(file, method), name, title(owner), message)
        return
    if _may_inherit(file, owner, name) or file.language == "cpp" or "record" in file.code.header(owner):
        return
    known = {one for ancestor in ancestors for one in member_names(file, ancestor)}
    near = f" The nearest is: {file.code.signature(inherited[0])}" if inherited else suggestion(name, known)
    is_sure = not inherited or all(
        len(one.declaration.parameters) != len(method.declaration.parameters) for one in inherited
    )
    yield Fault(
        "override", _line(file, method), name, title(owner), f"{title(method)} overrides nothing.{near}", is_sure
    )


def _narrower(file: Judged, method: Symbol) -> Iterator[Fault]:
    """An override that cannot be called as the method that it overrides can."""
    code, types, name = file.code, file.evaluator.types, method.declaration.name
    owner = types.owner(method)
    if not owner or name.startswith("__") or name == "constructor" or file.is_untyped or is_static(method):
        return
    inherited = [one for ancestor in lineage(file, owner)[1:] for one in types.own_members(ancestor, name)][:1]
    for base in inherited:
        if not is_function(base) or any("#" in one.id or code.is_decorated(one) for one in (base, method)):
            return
        ours, theirs = method.declaration, base.declaration
        if "variadic" in (*ours.modifiers, *theirs.modifiers) or code.header(base).count("@") != code.header(
            method
        ).count("@") + ("abstractmethod" in code.header(base)):
            return
        takes_fewer = len(ours.parameters) < len(theirs.parameters) and file.language != "typescript"
        if takes_fewer or ours.required > len(theirs.parameters):
            message = f"{title(method)} cannot be called as {title(base)} can: {code.signature(base)}"
            is_stated = file.language != "python" or all("->" in code.signature(one) for one in (base, method))
            doubt = "" if is_stated else "it may never be called in its place"
            yield Fault("override", _line(file, method), name, title(owner), message, False, doubt)


def _may_inherit(file: Judged, symbol: Symbol, name: str) -> bool:
    """From an ancestor that is outside, or that has more members than are read."""
    code, own = file.code, lineage(file, symbol)
    for base in file.evaluator.types.ancestry(Instance(symbol)):
        known = file.dialect.known_bases.get(base.name) if isinstance(base, Outside) else None
        if not isinstance(base, Instance) and (known is None or name in known):
            return True
    if name in ENUM_MEMBERS.get(file.language, ()) and any(one.kind == "enum" for one in own):
        return True
    if file.view.realm == "jvm" and len({posixpath.splitext(one.path)[1] for one in own}) > 1:
        return True
    hiding = {
        "kotlin": r"\bcompanion object[ \w]*:|\bexpect\b",
        "csharp": r"\bpartial\b",
        "php": rf"\bas (?:\w+ )?{name}\b",
        "python": r"metaclass *= *(?!(?:abc\.)?ABCMeta)",
        "typescript": r"\bextends [\w.]+\(",
    }.get(file.language, "lombok")
    return any(code.file(one.path).facts.problems or re.search(hiding, code.text(one.path)) for one in own)


def _agrees(inherited: Symbol, method: Symbol) -> bool:
    if not (inherited.semantics.overloads and is_function(inherited) and is_function(method)):
        return True
    theirs, ours = inherited.declaration.parameters, method.declaration.parameters
    if len(theirs) != len(ours) or not inherited.path.endswith(".java") or not method.path.endswith(".java"):
        return len(theirs) == len(ours)
    return all(
        ex.last_name(one) == ex.last_name(other) or {ex.TYPE_PARAMETER, "unknown"} & {one[0], other[0]}
        for one, other in zip(map(_element, theirs), map(_element, ours), strict=True)
    )


def _element(written: ex.Expr) -> ex.Expr:
    """Java's `T... a` and `T a[]` are read as T, and are the same as `T[] a`."""
    return _element(written[2][0]) if written[0] == ex.BUILTIN and written[2] else written


def unimplemented(file: Judged, symbol: Symbol, line: int) -> Iterator[Fault]:
    types, code, ancestors = file.evaluator.types, file.code, lineage(file, symbol)
    if file.language == "kotlin" and any(" by " in code.source(one).partition("{")[0] for one in ancestors):
        return
    if file.language == "typescript" and re.search(
        rf"\binterface {re.escape(symbol.declaration.name)}\b", code.text(symbol.path)
    ):
        return
    lacking: dict[str, Symbol] = {}
    for ancestor in ancestors[file.language != "python" :]:
        for wanted in code.project.symbols(ancestor.path).values():
            name = wanted.declaration.name
            if wanted.declaration.parent == ancestor.declaration.key and _is_abstract(file, wanted, ancestor):
                found = ((one, each) for each in ancestors for one in types.own_members(each, name))
                is_given = any(_agrees(wanted, one) and _implements(file, one, each) for one, each in found)
                if not is_given and name not in (file.dialect.universal or ()) and not _may_inherit(file, symbol, name):
                    lacking.setdefault(name, wanted)
    if lacking and (unread := _UNREAD_MEMBER.get(file.language)):
        text = "\n".join(map(code.source, ancestors))
        lacking = {name: one for name, one in lacking.items() if not re.search(unread.format(re.escape(name)), text)}
    if lacking and not is_reshaped(file, symbol):
        message = f"{title(symbol)} does not implement {some([title(one) for one in lacking.values()])}."
        yield Fault("unimplemented", line, next(iter(lacking)), title(symbol), message)


def _implements(file: Judged, member: Symbol, owner: Symbol) -> bool:
    return not _is_abstract(file, member, owner) and not (file.language == "typescript" and owner.kind == "interface")


def _is_abstract(file: Judged, member: Symbol, owner: Symbol) -> bool:
    modifiers, name = member.declaration.modifiers, member.declaration.name
    if file.language == "python":
        return member.kind == "method" and "abstractmethod" in file.code.header(member)
    if is_type(member) or is_static(member) or not name.isidentifier():
        return False
    if owner.kind != "interface":
        return "abstract" in modifiers
    if file.language == "typescript":
        return not re.match(r"(?:readonly )?[\w$]+ ?\?", file.code.signature(member))
    return member.kind == "method" and "bodiless" in modifiers


def unsatisfied(file: Judged, symbol: Symbol, interface: Symbol, line: int) -> Iterator[Fault]:
    """In Go, where a value is given as an interface."""
    types, lacking = file.evaluator.types, []
    for part in lineage(file, interface):
        for wanted in (one for name in part.declaration.methods for one in types.own_members(part, name)):
            found = types.member(Instance(symbol), wanted.declaration.name, CALLEE)
            if isinstance(found, Named):
                counts = {len(one.declaration.parameters) for one in found.symbols}
                lacking += [wanted] * (
                    is_function(found.symbols[0]) and len(wanted.declaration.parameters) not in counts
                )
            elif not may_have(file, symbol, wanted.declaration.name):
                lacking.append(wanted)
    if lacking:
        message = (
            f"{title(symbol)} is used as {title(interface)}, and lacks {some(list(map(file.code.signature, lacking)))}."
        )
        yield Fault("unimplemented", line, lacking[0].declaration.name, title(symbol), message)


def _trait_implementation(file: Judged, block: Declaration) -> Iterator[Fault]:
    found, code = file.evaluator.evaluate(block.bases[0], file.path), file.code
    if not isinstance(found, Instance) or found.symbol.kind != "trait" or not block.methods:
        return
    trait, own = found.symbol, [file.view.symbol(file.path, key) for key in block.methods]
    wanted = {name: file.view.members(trait.path, trait.declaration.key, name) for name in trait.declaration.methods}
    has_macro = re.compile(r"(?m)^ {4}[\w:]+! *[({]")
    if code.file(trait.path).facts.problems or has_macro.search(code.source(trait)):
        return
    for method in own:
        name, line = method.declaration.name, _line(file, method)
        if name not in wanted:
            yield Fault(
                "override", line, name, title(trait), f"{title(trait)} has no method {name}.{suggestion(name, wanted)}"
            )
        elif len(method.declaration.parameters) not in {len(one.declaration.parameters) for one in wanted[name]}:
            message = f"{title(method)} does not match its trait: {code.signature(wanted[name][0])}"
            yield Fault("override", line, name, title(trait), message)
    given = {one.declaration.name for one in own}
    required = [each[0] for name, each in wanted.items() if name not in given and len(each) == 1]
    lacking = [one for one in required if "bodiless" in one.declaration.modifiers and "cfg" not in code.header(one)]
    if lacking and not has_macro.search(file.file.source.text):
        heir = ex.last_name(block.receiver or ex.UNKNOWN) or "This type"
        message = f"{heir} does not implement {some(list(map(title, lacking)))}."
        yield Fault("unimplemented", _line(file, own[0]), lacking[0].declaration.name, heir, message)


def _duplicate(file: Judged, symbol: Symbol) -> Iterator[Fault]:
    name, owner = symbol.declaration.name, file.evaluator.types.owner(symbol) if symbol.declaration.receiver else None
    if name in ("_", "init", "main") or symbol.declaration.parent or "local" in symbol.declaration.modifiers:
        return
    twins = file.evaluator.types.own_members(owner, name) if owner else file.view.indexed(QUALIFIED, symbol.qualified)
    for other in twins:
        paths = {file.path, other.path}
        is_variant = any(
            _PLATFORM_FILE.search(one) or re.search(r"(?m)^// ?(?:go:|\+)build", file.code.text(one)) for one in paths
        )
        is_together = (
            len({file.code.file(one).facts.declarations.package for one in paths}) == 1 and "testdata" not in file.path
        )
        if other is not symbol and is_together and (len(paths) == 1 or not is_variant):
            yield Fault("duplicate", _line(file, symbol), name, "", f"{title(symbol)} is also defined in {other.path}.")
            return
