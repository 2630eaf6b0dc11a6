"""A bare name that nothing defines or imports."""

import posixpath
import re
from collections.abc import Iterator

from librarian.features.code.resolution.namesakes import CALLEE, TYPE, VALUE
from librarian.features.code.resolution.project import is_type
from librarian.features.code.resolution.values import Module, Outside, Value
from librarian.features.review.judging.certainty import may_have
from librarian.features.review.judging.codebase import Fault, Judged, suggestion
from librarian.features.review.judging.imports import is_misplaced, names_of, unseen_in
from librarian.features.review.judging.missing_files import RULE
from librarian.languages import expressions as ex
from librarian.languages.facts import WILDCARD
from librarian.languages.usage import Use

_GLOBAL = r"\bdeclare global\b|(?m:^)declare \w+ NAME\b|\b(?:window|global\w*)\.NAME\b"
_TYPE_PARAMETER = r"\b(?:def|class|type) \w+\[(?:(?:[^\[\]]|\[[^\[\]]{0,200}\]){0,400}?,)?\s*\**NAME\b"


def undefined(file: Judged, use: Use, named: ex.Expr) -> Iterator[Fault]:
    name, container = named[1:]
    evaluator, predeclared, entries = file.evaluator, file.dialect.predeclared, file.file.facts.declarations.entries
    if named in file.bare_names or name in (predeclared or ()) or name.startswith("__") or not name.isidentifier():
        return
    file.bare_names.add(named)
    if predeclared is None and any(one.name == name for one in entries):
        return
    found: list[Value] = [evaluator.denote(named, file.path, (), want) for want in (VALUE, CALLEE, TYPE)]
    usage = file.code.usage(file.path)
    if not usage or name in usage.bound or any(one and not isinstance(one, Outside) for one in found):
        return
    if any(name == one.alias for one in file.file.facts.imports) or _may_be_in_scope(file, use, name, container):
        return
    while container and file.view.symbol(file.path, container).kind != "namespace":
        container = file.view.symbol(file.path, container).declaration.parent
    known, doubt = names_of(file, Module(file.path, container), name, False)
    if file.view.semantics.shared_namespaces:
        sources = (one.value for one in entries if one.name == WILDCARD)
        doubt = "a wildcard import may supply it" if any(not _is_own(file, one) for one in sources) else ""
        doubt = doubt or unseen_in(file, {posixpath.dirname(file.path)}, name)
        known |= {one.name for one in entries} - {name}
    if name not in known and not doubt:
        message = f"Uses {name}, which is neither defined nor imported.{suggestion(name, known | usage.bound)}"
        is_sure = predeclared is not None and not (file.language == "java" and name[0].isupper())
        yield Fault(RULE, use.line, name, "the scope", message, is_sure)


def _is_own(file: Judged, wildcard: ex.Expr) -> bool:
    source = file.evaluator.denote(wildcard, file.path, (), TYPE)
    return isinstance(source, Module) and file.language != "go" and len((source.namespace or "").split(".")) > 2


def _may_be_in_scope(file: Judged, use: Use, name: str, container: str | None) -> bool:
    text, word = file.file.source.text, re.escape(name)
    line = file.file.source.lines[use.line - 1]
    if file.language == "typescript":
        return not _is_exported_elsewhere(file, name) or bool(
            re.search(rf"\b(?:infer|declare \w+) {word}\b|[\[(]{word}\??(?::| in )", text)
        )
    if file.language == "go":  # A package's name need not be the end of its path.
        used = _qualifiers(file) if f"{name}." in line else ()
        imports = [one.module for one in file.file.facts.imports if "." in one.module and one.alias not in used]
        return bool((imports and f"{name}." in line) or re.search(rf"(?m)^func \([^()]*\[[^()]*\b{word}\b", text))
    if file.language == "rust":  # The first step of a path may be a crate.
        if is_misplaced(file) or file.code.is_unread(name):
            return True
        return bool(re.search(rf"\b{word}(?:!| *=[^=>]|:[^:])" + (rf"|\b{word}::" if name.islower() else ""), text))
    if file.language == "java":
        scopes = [one for one in file.symbols if is_type(one) and f"{container}.".startswith(f"{one.declaration.key}.")]
        return bool(
            name in (file.dialect.universal or ())
            or name.endswith(("Exception", "Error"))
            or any(one.kind == "enum" and name in ("values", "valueOf", "name", "ordinal") for one in scopes)
            or any(may_have(file, one, name) for one in scopes)
            or re.search(rf"\b(?:case|break|continue|module|package)\b[^:;>]*\b{word}\b|\b{word} *:", line)
            or re.search(rf"(?m)^\s*{word},?(?: ->.*|:)?$", line)
            or (name.islower() and re.search(rf"\b{word}\.[a-z.0-9]*[A-Z]\w*\b(?<![a-z]\()|\b{word}\.[a-z]+\.", line))
        )
    return file.language != "python" or bool(
        re.search(rf"\bglobal [\w, ]*\b{word}\b|builtins|\bcase .*\b{word}\b|\bas {word}\b", text)
        or re.search(_TYPE_PARAMETER.replace("NAME", word), text)
    )


def _qualifiers(file: Judged) -> frozenset[str]:
    return frozenset(re.findall(r"(?<![\w/.\"])(\w+)\.\w", file.file.source.text))


def _is_exported_elsewhere(file: Judged, name: str) -> bool:
    """JavaScript's globals cannot be listed. A name that the project exports, and always imports, is not one."""
    code = file.code
    if not re.search(r"[a-z][A-Z]|[A-Z]_[A-Z]", name) or code.has_anywhere(name, _GLOBAL):
        return False
    return code.has_anywhere(name, r"(?m)^export (?:async |abstract )?\w+ NAME\b")
