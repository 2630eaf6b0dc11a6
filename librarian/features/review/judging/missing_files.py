"""Imports that can only mean a file of the project, where there is none."""

import posixpath
import re

from librarian.features.review.judging.codebase import Fault, Judged, suggestion
from librarian.languages.facts import Import
from librarian.languages.semantics import Location, joined

RULE = "missing-name"
BUILT_PATH = re.compile(r"(?:^|/)(?:\$types|\+types|_*generated_*|gen|dist|build|node_modules)(?:/|\.|$)|_pb2|\.gen\b")
COMPILED = (".pyx", ".c", ".cpp", ".rs", ".proto", ".so", ".pyd", ".py.in", ".d.ts", ".json", ".node")
_BUNDLED_ENDING = re.compile(
    r"(?:/index)?(?:\.(?:android|ios|macos|native|web|windows)\.[jt]sx?|\.(?:coffee|json|mdx|node|svelte|vue|wasm))?"
)


def missing_file(file: Judged, entry: Import) -> list[Fault]:
    module, folder, files = re.split(r"\?|(?<=\w)#", entry.module)[0], posixpath.dirname(file.path), file.code.files
    location = file.view.locate(file.path, entry.module)
    wanted = _project_path(file, module) if location is None else None
    if location == Location():
        wanted = joined(folder, module)
        if file.language == "python":
            above, _, name = module.rpartition(".")
            parent = file.view.locate(file.path, above if above.strip(".") else f"{above}.")
            wanted = (
                joined(posixpath.dirname(parent.path), name) if parent and parent.path else module.replace(".", "/")
            )
    if wanted is None or wanted.startswith("..") or (file.language == "rust" and not module.startswith("./")):
        return []
    siblings = [one for one in file.code.paths if posixpath.dirname(one) == posixpath.dirname(wanted)]
    is_built = BUILT_PATH.search(wanted) or any(files.exists(wanted + ending) for ending in COMPILED)
    endings = ("", "/index.js", "/__init__.py", ".js", ".ts", posixpath.splitext(file.path)[1])
    doubt = "a build may write it" if is_built or any(file.code.is_unseen(wanted + one) for one in endings) else ""
    if file.language == "python" and (parent_file := joined(posixpath.dirname(wanted), "__init__.py")) in siblings:
        doubt = doubt or (
            "its package makes modules" if re.search(r"sys\.m[oe]|__path__", file.code.text(parent_file)) else ""
        )
    if file.language == "typescript" and _may_be_found(file, wanted, posixpath.basename(module)):
        doubt = "the build may find it under another path"
    near = suggestion(posixpath.basename(wanted), (posixpath.basename(one).partition(".")[0] for one in siblings))
    message = f"Imports {entry.module}, which is no file of the project.{near}"
    return [Fault(RULE, entry.line, entry.module, "", message, file.language != "ruby", doubt)]


def _may_be_found(file: Judged, wanted: str, name: str) -> bool:
    """By an ending that only a bundler tries, such as React Native's platforms, or in another of `rootDirs`."""
    code = file.code
    if any(one.startswith(wanted) and _BUNDLED_ENDING.fullmatch(one, len(wanted)) for one in code.paths):
        return True
    has_roots = any('"rootDirs"' in code.text(one) for one in code.files.named("tsconfig.json"))
    return has_roots and any(posixpath.basename(one).partition(".")[0] == name.partition(".")[0] for one in code.paths)


def _project_path(file: Judged, module: str) -> str | None:
    """For an import that was not found, and that can only mean the project: by Go's module, or by an alias."""
    head, _, rest = module.partition("/")
    if file.language == "typescript" and head in ("@", "~", "$lib"):
        others = (one.module for one in file.file.facts.imports if one.module.startswith(f"{head}/"))
        for other in others:
            found, tail = file.view.locate(file.path, other), other.partition("/")[2]
            if found and found.path and tail and tail in found.path:
                return found.path[: found.path.rindex(tail)] + rest
    for manifest in file.code.files.named("go.mod") if file.language == "go" else ():
        text = file.code.text(manifest)
        own, *required = re.findall(r"(?m)^\s*(?:module |require )?([\w.-]+\.[\w./-]+)", text) or [""]
        is_required = any(f"{module}/".startswith(f"{one}/") for one in required)
        if own and module.startswith(f"{own}/") and file.path.startswith(manifest[:-6]) and not is_required:
            return joined(posixpath.dirname(manifest), module[len(own) + 1 :])
    return None
