"""Calls that fit none of their function's signatures."""

import re
from collections.abc import Iterator

from librarian.features.code.resolution import overloads
from librarian.features.code.resolution.namesakes import CALLEE
from librarian.features.code.resolution.project import Symbol, is_extension, is_function, is_static, is_type
from librarian.features.code.resolution.values import Instance, Named, Outside, Value
from librarian.features.review.judging.arguments import RULE, python_misfit, unfit_fields, unfit_record
from librarian.features.review.judging.certainty import is_certain, lineage, may_be_another, may_have
from librarian.features.review.judging.codebase import Fault, Judged, title
from librarian.languages import expressions as ex
from librarian.languages.usage import Use
from librarian.text import counted


def unfit_call(file: Judged, use: Use) -> Iterator[Fault]:
    evaluator, written = file.evaluator, use.expr[1]
    if use.positional is None:
        return
    is_new = use.expr[0] == ex.NEW
    callee = evaluator.evaluate(written, file.path) if is_new else evaluator.denote(written, file.path, (), CALLEE)
    if isinstance(callee, Named) and is_type(callee.symbols[0]) and len(callee.symbols) == 1:
        callee, is_new = Instance(callee.symbols[0]), True
    if is_new and isinstance(callee, Instance):
        if file.language == "python" and Outside("Enum") in evaluator.types.ancestry(callee):
            return  # This looks a member up by its value.
        functions = _constructors(file, callee, written[0] == ex.SUPER)
        yield from () if functions else unfit_fields(file, use, callee.symbol)
    elif isinstance(callee, Named) and not is_new:
        functions = list(callee.symbols)
    else:
        return
    if not functions or not all(
        _is_plain_function(one) and file.code.signature(one)[:5] != "alias" for one in functions
    ):
        return
    if file.language == "typescript":  # Only its overloads can be called, and the resolver keeps only its body.
        own = functions[0].declaration
        functions = [one for one in file.view.members(functions[0].path, own.parent, own.name) if is_function(one)]
    reasons = [_misfit(file, use, one, is_new) for one in functions]
    if reasons and all(reasons):
        first, others = functions[0], f" (or {counted(len(functions) - 1, 'other overload')})" * (len(functions) > 1)
        message = f"This call to {use.name} {reasons[0]}: {file.code.signature(first)}{others}"
        yield Fault(RULE, use.line, use.name, title(first), message, doubt=_doubt(file, use, callee, functions))
    elif len(functions) == 1 and is_certain(file, written, file.path):
        yield from _needs_object(file, use, functions[0])
        for position, record in use.records if file.language == "typescript" and not file.is_untyped else ():
            yield from unfit_record(file, use, functions[0], position, record)


def _is_plain_function(symbol: Symbol) -> bool:
    accessors = {"property", "cached_property", "get", "set", "setter", "fixture", "macro"}
    return is_function(symbol) and symbol.kind != "macro" and accessors.isdisjoint(symbol.declaration.modifiers)


def _constructors(file: Judged, made: Instance, is_super: bool) -> list[Symbol]:
    if file.language in ("go", "cpp", "c") or made.symbol.kind in ("interface", "type"):
        return []
    if is_super and file.view.semantics.overloads:
        bases = list(file.evaluator.types.bases(made))[:1]
        return file.evaluator.types.constructors(bases[0]) if bases and isinstance(bases[0], Instance) else []
    found = file.evaluator.types.constructors(made, inherited_only=is_super)
    owner = found and file.evaluator.types.owner(found[0])
    before = (
        lineage(file, made.symbol)[: lineage(file, made.symbol).index(owner)]
        if owner in lineage(file, made.symbol)
        else []
    )
    return [] if any("dataclass" in file.code.header(one) for one in before) else found


def _misfit(file: Judged, use: Use, function: Symbol, is_new: bool) -> str:
    """What is wrong with the call, if anything."""
    declaration, given, written = function.declaration, use.positional or 0, use.expr[1]
    on = file.evaluator.evaluate(written[1], file.path) if written[0] == ex.MEMBER else None
    if file.language == "python":
        is_bound = is_new or "classmethod" in declaration.modifiers or not isinstance(on, Named | None)
        is_bound |= declaration.name in ("__init_subclass__", "__class_getitem__")  # Class methods, without the word.
        is_bound &= function.kind == "method" and "staticmethod" not in declaration.modifiers
        is_bound &= is_new or declaration.name != "__new__"
        return python_misfit(file.code.shape(function).parameters, given + is_bound, use.keywords)
    least, most = declaration.required, len(declaration.parameters)
    if file.language == "rust":
        if "#" in file.code.signature(function) or (
            is_static(function) and isinstance(on, Instance) and f".{use.name}" in file.file.source.lines[use.line - 1]
        ):
            return ""  # A parameter may be for one `cfg` only, and what has no `self` is never called on an object.
        if not is_static(function) and re.search(rf"::{re.escape(use.name)}\b", file.file.source.lines[use.line - 1]):
            most += 1
            least += f".{use.name}" not in file.file.source.lines[use.line - 1]
    elif file.language == "go" and isinstance(on, Named) and is_type(on.symbols[0]):
        least, most = least + 1, most + 1  # `Type.Method(receiver)`
    elif is_extension(function):
        least -= 1
    elif file.language == "ruby":
        least, most = least - bool(use.keywords), most
    elif file.language == "c":  # Empty parentheses say nothing of the parameters.
        written_out = [one.declared for one in file.code.shape(function).parameters]
        least = most = sum(one not in (("void",), ("...",)) for one in written_out)
        most = most if written_out else given
    elif file.language == "go" and given == 1 and use.arguments[0][0] in (ex.CALL, "unknown") and most > 1:
        if not re.search(rf'\b{re.escape(use.name)}\((?:[\w.&]+|"[^"]*")\)', file.file.source.lines[use.line - 1]):
            return ""  # `f(g())` passes all of g's results.
    elif file.language == "typescript":
        least = 0 if not re.search(r"\.[mc]?tsx?$", function.path) else least
        least -= sum("void" in one.declared for one in file.code.shape(function).parameters) if given < least else 0
    is_open = "variadic" in declaration.modifiers or file.dialect.takes_extra_arguments
    if given < least or (given > most and not is_open and not _reads_more(file, function)):
        return f"passes {counted(given, 'argument')}, which does not fit"
    return _wrong_type(file, use, function) if file.language in ("java", "go", "rust") else ""


def _reads_more(file: Judged, function: Symbol) -> bool:
    return "..." in file.code.signature(function) or bool(
        re.search(r"\barguments\b|\(\*|, \*", file.code.source(function)) and file.language in ("typescript", "ruby")
    )


def _wrong_type(file: Judged, use: Use, function: Symbol) -> str:
    """Only between types that nothing converts: the project's concrete ones, and the language's own."""
    evaluator, parameters = file.evaluator, function.declaration.parameters
    if len(use.arguments) != len(parameters) or "variadic" in function.declaration.modifiers:
        return ""
    for position, (argument, parameter) in enumerate(zip(use.arguments, parameters, strict=True), 1):
        if parameter[0] not in (ex.INSTANCE, ex.BUILTIN) or (
            argument[0] in (ex.NAME, ex.MEMBER) and file.language == "go"
        ):
            continue
        given, taken = evaluator.evaluate(argument, file.path), evaluator.evaluate(parameter, function.path)
        is_any = file.language == "java" and argument[0] == ex.INSTANCE and given == Outside("Object")
        if (
            is_any
            and isinstance(taken, Instance | Outside)
            and taken != given
            and "<" not in file.code.header(function)
        ):
            return f"passes Object for {_type_name(taken)} as argument {position}"
        if not (_is_concrete(file, given) and _is_concrete(file, taken)) or not is_certain(file, argument, file.path):
            continue
        if isinstance(given, Outside) and isinstance(taken, Outside) and file.language != "java":
            continue
        if isinstance(given, Outside) and file.language == "go" and given.name == "string":
            continue  # A constant takes the type that is wanted.
        if isinstance(given, Instance) and file.language == "rust" and may_have(file, given.symbol, "deref", False):
            continue
        if not overloads.accepts(evaluator, [given], [taken]):
            return f"passes {_type_name(given)} for {_type_name(taken)} as argument {position}"
    return ""


def _is_concrete(file: Judged, value: Value) -> bool:
    if isinstance(value, Instance):
        return value.symbol.kind in ("class", "struct", "enum") and None not in file.evaluator.types.ancestry(value)
    plain = ("String", "str", "string", "bool", "boolean", "int", "long", "double", "usize", "Class")
    return isinstance(value, Outside) and not value.method and value.name in plain


def _type_name(value: Value) -> str:
    return title(value.symbol) if isinstance(value, Instance) else value.name if isinstance(value, Outside) else ""


def _doubt(file: Judged, use: Use, callee: Value, functions: list[Symbol]) -> str:
    code, first, written = file.code, functions[0], use.expr[1]
    owner = callee.symbol if isinstance(callee, Instance) else file.evaluator.types.owner(first)
    if not is_certain(file, written, file.path) or any(code.file(one.path).facts.problems for one in functions):
        return "the type of the object is inferred"
    if any(map(code.is_decorated, functions)) or (isinstance(callee, Instance) and code.is_decorated(callee.symbol)):
        return "a decorator may change the signature"
    if file.language == "python" and may_be_another(
        file, use, [callee.symbol] if isinstance(callee, Instance) else functions
    ):
        return "the name may stand for something else"
    if file.is_untyped or (file.language == "typescript" and not re.search(r"\.[mc]?tsx?$", first.path)):
        return "JavaScript allows it"
    if file.language == "typescript" and re.match(r"(?:\w+ )*[\w#$]+\??:", code.signature(first)):
        return "its declared type may allow it"
    if file.language == "python" and (written[0] == ex.SELF or ex.last_name(written) == "__class__"):
        return "a subclass may take other arguments"
    if file.language in ("cpp", "kotlin") or (
        file.language == "csharp"
        and not isinstance(callee, Instance)
        and written[0] == ex.MEMBER
        and not is_static(first)
    ):
        return "an overload from outside may fit"
    receiver = callee.receiver if isinstance(callee, Named) else callee
    holder = receiver.symbol if isinstance(receiver, Instance) else owner
    if isinstance(receiver, Outside):
        return "an overload from outside may fit"
    if holder and (file.view.semantics.overloads or file.language in ("python", "ruby", "rust")):
        if isinstance(callee, Instance) and file.language in ("java", "csharp"):
            is_implied = holder.kind == "struct" or "record" in code.header(holder) or "(" in code.signature(holder)
            return (
                "it has a constructor that is not written" if is_implied or "lombok" in code.text(holder.path) else ""
            )
        is_own = file.language in ("python", "ruby", "rust") and owner is holder and not isinstance(callee, Instance)
        is_general = use.name in (file.dialect.universal or ())
        if is_general or (not is_own and may_have(file, holder, f"{use.name} ")):
            return "a base from outside may have another signature"
    return ""


def _needs_object(file: Judged, use: Use, function: Symbol) -> Iterator[Fault]:
    written = use.expr[1]
    if file.language != "java" or written[0] != ex.MEMBER or is_static(function) or not function.path.endswith(".java"):
        return
    on = file.evaluator.evaluate(written[1], file.path)
    if isinstance(on, Named) and is_type(on.symbols[0]) and not re.search(r"\.super\b", file.file.source.text):
        yield Fault(RULE, use.line, use.name, title(function), f"{title(function)} is not static, and needs an object.")
