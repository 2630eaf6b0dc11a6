"""Names that are not there: what is imported, or taken from a module or a package."""

import posixpath
import re
import sys
from collections.abc import Iterator

from librarian.features.code.resolution.namesakes import TYPE
from librarian.features.code.resolution.project import MACROS, QUALIFIED
from librarian.features.code.resolution.values import Module, Named, Outside, Value
from librarian.features.review.changes.deleted_definitions import module_word
from librarian.features.review.judging.certainty import may_have
from librarian.features.review.judging.codebase import Fault, Judged, suggestion
from librarian.features.review.judging.members import missing_member
from librarian.features.review.judging.missing_files import BUILT_PATH, COMPILED, RULE, missing_file
from librarian.languages import expressions as ex
from librarian.languages.facts import WILDCARD, Import
from librarian.languages.semantics import joined

_MOST_MODULES = 200  # That one wildcard leads to.
# What gives a module names that are not written as definitions.
_OPEN_MODULE = {
    "python": re.compile(
        r"def __getattr__\(name|^def __getattr__|^__getattr__|globals\(\)|sys\.modules|\bexec\(", re.M
    ),
    "typescript": re.compile(
        r"\bexports\b *[.=\[,)]|\bmodule\[|(?<![.\w])define\(|\bexport *=|\bdeclare (?:module|global)\b|@flow\b"
    ),
    "rust": re.compile(r"^ *include!|\bproc_macro", re.M),
}
_DECLARED_ELSEWHERE = (
    r"""(?s)@(?:typedef|callback)\b[^@/]{0,400}?\bNAME\b|\bdeclare module ["'][.@~].{0,2000}?\bexport \w+ NAME\b"""
)
_CONDITION = re.compile(r"\s*(?:if|elif|else)\b(?!.*TYPE_CHECKING)")
_REQUIRE_AS_PARAMETER = re.compile(r"[(,] ?require ?[,)]")
_BOUND_TWICE = r"(?s)\A(?=.*?cfg)(?>.*?(?:mod |as |::)NAME;).*(?:mod |as |::)NAME;"
_ITEM_MACRO = re.compile(r"^(?!macro_rules)[\w:]+! *[({\[]", re.M)
# What annotation processors, protoc and Android's build name their classes.
_GENERATED_CLASS = re.compile(
    r"(?:Auto|Dagger|Hilt_|Immutable|Q[A-Z]).*|.*(?:_.*|Binding|Builder|Grpc|Impl|Protos?)|R|BR|BuildConfig"
)


def missing_imports(file: Judged) -> Iterator[Fault]:
    for entry in file.file.facts.imports:
        file.evaluator.steps = 0
        if not entry.module.startswith("<") and not (file.language == "python" and _is_shadowed(file, entry.module)):
            for fault in missing_file(file, entry) or _missing_export(file, entry):
                yield fault._replace(is_sure=False) if _may_not_load(file, entry) else fault


def _may_not_load(file: Judged, entry: Import) -> bool:
    """An import under one of Python's `if`s, or a call of a `require` that is only a parameter."""
    lines = file.file.source.lines[: entry.line]
    if file.language == "typescript":
        return "require(" in lines[-1] and any(map(_REQUIRE_AS_PARAMETER.search, lines))
    margin = len(lines[-1]) - len(lines[-1].lstrip())
    opening = next((one for one in reversed(lines) if one[:margin].strip()), "") if margin else ""
    return file.language == "python" and bool(_CONDITION.match(opening))


def _is_shadowed(file: Judged, module: str) -> bool:
    """A file of the project that has the name of a library, which is the more likely to be meant."""
    top = module.partition(".")[0]
    found = file.view.locate(file.path, top) if top else None
    if top in sys.stdlib_module_names or not found or found.path not in file.code.project.listings:
        return top in sys.stdlib_module_names
    is_single = "__init__" not in (found.path or "")
    return is_single and any(one.module == top for one in file.code.file(found.path or "").facts.imports)


def is_misplaced(file: Judged) -> bool:
    """One of Rust's files whose parent module is not the one that its path suggests."""
    name = f"{module_word(file.path)}/mod.rs" if file.path.endswith("/mod.rs") else posixpath.basename(file.path)
    return file.code.has_anywhere(name, r"(?:include!\(|path *=).*\bNAME", False)


def _missing_export(file: Judged, entry: Import) -> Iterator[Fault]:
    module, name = entry.module, entry.name
    if file.language == "rust":
        yield from _missing_step(file, [*module.split("::"), name or WILDCARD], entry.line)
        return
    if name in (None, WILDCARD) or (name == "default" and not _is_module_code(file, module)) or "?" in module:
        return
    holder = file.evaluator.names.module(file.path, module)
    if isinstance(holder, Named) and name and file.language == "java":
        yield from missing_member(file, holder, name, entry.line, is_method=True)
    elif isinstance(holder, Module) and name:
        yield from missing_in_module(file, holder, name, entry.line, "Imports")


def _missing_step(file: Judged, steps: list[str], line: int) -> list[Fault]:
    """The first step of one of Rust's paths that leads nowhere."""
    start = next(at for at, one in enumerate([*steps[1:], ""], 1) if one != "super")
    holder = _start_of(file, file.path, "::".join(steps[:start]))
    for name in steps[start:]:
        if name == WILDCARD or not isinstance(holder, Module | Named):
            break
        if isinstance(holder, Named):
            return list(missing_member(file, holder, name, line, is_method=False))
        if found := list(missing_in_module(file, holder, name, line, "Imports")):
            return found
        holder = file.evaluator.member(holder, name, TYPE, file.path)
    return []


def _start_of(file: Judged, path: str, first: str) -> Value:
    """A path may also start from a module that a wildcard has brought in."""
    found = file.evaluator.names.module(path, first)
    if isinstance(found, Outside) and not any(one.name == first for one in file.code.file(path).aliases):
        return file.evaluator.denote((ex.NAME, first, None), path, (), TYPE)
    return found


def _is_module_code(file: Judged, module: str) -> bool:
    """One that has `export`, and so has a default only if it says so."""
    found = file.view.locate(file.path, module)
    is_script = found and found.path and re.search(r"(?<!\.d)\.[jt]sx?$", found.path)
    return bool(found and is_script and re.search(r"(?m)^export ", file.code.text(found.path or "")))


def missing_in_module(file: Judged, module: Module, name: str, line: int, verb: str) -> Iterator[Fault]:
    if (
        name.startswith("__")
        or name in ("self", "super")
        or (file.language == "rust" and file.view.indexed(MACROS, name))
    ):
        return
    if module.path is None:
        yield from _missing_in_namespace(file, module.namespace or "", name, line, verb)
        return
    if module.path not in file.code.project.listings:
        return
    # In Rust, a file is no module until its parent names it.
    is_named = file.language != "rust" or re.search(
        rf"\bmod {re.escape(name)}\b|^[\w:]+!", file.code.text(module.path), re.M
    )
    if is_named and file.view.submodule(module.path, name):
        return
    known, doubt = names_of(file, module, name, from_outside=True)
    if name in known or (file.language == "typescript" and module.container):
        return
    if file.language == "python":
        beside = joined(posixpath.dirname(module.path), name)
        is_built = BUILT_PATH.search(beside) or any(file.code.files.exists(beside + one) for one in COMPILED)
        if "__init__" in module.path and (is_built or file.code.is_unseen(f"{beside}.py")):
            doubt = "a build may write it"
        elif file.code.has_anywhere(name, file.dialect.supplying):
            doubt = "it may be set elsewhere"
    elif file.language == "typescript":
        stem, ending = posixpath.splitext(module.path)
        typings = f"{stem}.d{ending.replace('js', 'ts').rstrip('x')}"
        is_typed = file.code.files.exists(typings) and name in file.code.text(typings)
        if is_typed or file.code.has_anywhere(name, _DECLARED_ELSEWHERE, False):
            doubt = "a declaration or a JSDoc comment may add it"
    elif file.language == "rust" and not doubt:
        if file.code.is_unread(name):
            doubt = "a macro may define it"
        elif is_misplaced(file) or file.code.has_anywhere(module_word(module.path), _BOUND_TWICE, False):
            doubt = "another module may take its place"
    lacks = "does not export" if file.view.semantics.explicit_exports else "does not have"
    message = f"{verb} {name}, which {module.path} {lacks}.{suggestion(name, known)}"
    yield Fault(RULE, line, name, module_word(module.path), message, doubt=doubt)


def names_of(file: Judged, start: Module, name: str, from_outside: bool) -> tuple[set[str], str]:
    """The names in a module, with those of its wildcards, and why there may be more."""
    known, doubt, modules, code = set[str](), "", [start], file.code
    exported_only = from_outside and file.view.semantics.explicit_exports
    for module in modules:
        path = module.path or ""
        if path not in code.project.listings or len(modules) > _MOST_MODULES:
            return known, "a wildcard import may supply it"
        parsed, text = code.file(path), code.text(path)
        entries = [one for one in parsed.facts.declarations.entries if one.parent == module.container]
        if exported_only and not path.endswith(".d.ts"):  # There, a declaration needs no `export`.
            entries = [
                one for one in entries if one.kind == "export" or {"export"} == {"export", "default"} & {*one.modifiers}
            ]
        known |= {one.name for one in entries if one.receiver is None}
        if name in known:
            break
        pattern = _OPEN_MODULE.get(file.language)
        is_open = (pattern and pattern.search(text)) or (
            file.language == "rust" and _may_be_expanded(file, module, name)
        )
        if path in code.generated and from_outside:
            doubt = f"{path} is generated, and may be out of date"
        elif (
            is_open
            or (parsed.facts.problems and name in parsed.words)
            or path.endswith((".vue", ".svelte", ".astro", ".pyi"))
        ):
            doubt = f"{path} may define names in ways that are not read"
        elif name in parsed.words and _is_bound_otherwise(file, path, name):
            known.add(name)
        for one in entries:
            source = file.evaluator.denote(one.value, path, (), TYPE) if one.name == WILDCARD else module
            if isinstance(source, Outside) and file.language == "rust" and "::" not in one.value[1]:
                source = _start_of(file, path, one.value[1])
            if isinstance(source, Named):
                known |= {name} if may_have(file, source.symbols[0], name, False) else set()
            elif not isinstance(source, Module):
                doubt = "a wildcard import may supply it"
            elif source not in modules:
                modules.append(source)
    return known, doubt


def _may_be_expanded(file: Judged, module: Module, name: str) -> bool:
    """Whether one of Rust's macros may define the name there. One of the project's has to spell it, or be told it."""
    code, text = file.code, file.code.text(module.path or "")
    calls = _ITEM_MACRO.findall(re.sub(r"(?m)^ {4}", "", text) if module.container else text)
    macros = [file.view.indexed(MACROS, one.partition("!")[0].rpartition(":")[2]) for one in calls]
    bodies = " ".join(code.source(one) for found in macros for one in found)
    return bool(calls) and (not all(macros) or name in text or name in bodies or "!" in bodies.replace("_rules!", ""))


def _is_bound_otherwise(file: Judged, path: str, name: str) -> bool:
    text, word = file.code.text(path), re.escape(name)
    if file.language == "typescript":
        return bool(
            re.search(rf"\bexport (?:(?:declare )?(?:import|namespace) {word}\b|(?:const|let|var) [\[{{])", text)
        )
    if file.language == "rust":
        return False
    found = file.code.usage(path)
    return not found or name in found.top_level or bool(re.search(rf"\bglobal [\w, ]*\b{word}\b", text))


def _missing_in_namespace(file: Judged, namespace: str, name: str, line: int, verb: str) -> Iterator[Fault]:
    view, code = file.view, file.code
    if not namespace or view.indexed(QUALIFIED, f"{namespace}.{name}") or view.has_namespace(f"{namespace}.{name}"):
        return
    key = f"{QUALIFIED} {view.realm} {namespace}."
    holders = {path: one.keys for path, one in code.project.listings.items() if key in one.keys}
    known = {name for keys in holders.values() for name in re.findall(rf"(?m)^{re.escape(key)}(\w+)$", keys)}
    if not known or not (file.language == "go" or (verb == "Imports" and file.language in ("java", "kotlin", "php"))):
        return
    doubt = unseen_in(file, {posixpath.dirname(one) for one in holders if view.package(one) == namespace}, name)
    shown = namespace.lstrip("/").replace("\N{ONE DOT LEADER}", ".") or "the root package"
    message = f"{verb} {name}, which {shown} does not have.{suggestion(name, known)}"
    yield Fault(RULE, line, name, namespace, message, file.language == "go", doubt)


def unseen_in(file: Judged, folders: set[str], name: str) -> str:
    """Why a package may have more than the definitions that were read."""
    code, ending = file.code, posixpath.splitext(file.path)[1]
    if file.view.realm == "jvm" and (_GENERATED_CLASS.fullmatch(name) or code.files.ending(f"/{name}.groovy")):
        return "a build may write it"
    paths = [one for one in code.paths if posixpath.dirname(one) in folders]
    if file.view.realm == "jvm" and (name.endswith("Kt") or code.has_anywhere(name, r'JvmName\("NAME"')):
        return "Kotlin names a class after a file"
    if file.view.realm == "jvm" and any(name in code.text(one) for one in code.files.ending(".proto")):
        return "a build may write it"
    if any(one.endswith((".proto", ".templ", ".y", ".scala")) for one in paths):
        return "a build may write it"
    for path in (one for one in paths if one.endswith(ending)):
        if path not in code.project.listings or code.file(path).facts.problems:
            return f"{path} could not be read"
        if re.search(rf"(?m)^\t*(?:const )?(?:\w+, )+{re.escape(name)}\b[\w, ]* = ", code.text(path)):
            return "it may be one of several constants on a line"
    made = (joined(folder, one + ending) for folder in folders for one in (name, "a.pb", "a_gen", "a.gen"))
    return "a build may write it" if any(map(code.is_unseen, made)) else ""
