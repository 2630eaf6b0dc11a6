"""Module and name lookup rules for Python."""

import builtins
import posixpath

from librarian.languages.semantics import Files, Location, Semantics, directories_above, joined, words

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE_FOLDERS = ("", "src", "lib", "python")


def _locate(files: Files, importer: str, module: str) -> Location | None:
    name = module.lstrip(".")
    relative = name.replace(".", "/")
    if dots := len(module) - len(name):
        folder = joined(posixpath.dirname(importer), *[".."] * (dots - 1), relative)
        return _module_at(files, folder, package_only=not name) or Location()
    roots = files.once(_roots, posixpath.dirname(importer))
    top = name.partition(".")[0]
    for root in roots:
        found = _module_at(files, joined(root, top))
        if found and found.path and not found.path.endswith("/") and (name != top or found.path != importer):
            return _module_at(files, joined(root, relative)) or (Location() if "__init__" in found.path else None)
    # A folder with no `__init__.py` is a package only when nothing else has its name.
    return next(
        filter(
            None,
            (
                _module_at(files, joined(root, relative))
                for root in roots
                if name != top or files.is_directory(joined(root, top))
            ),
        ),
        None,
    )


def _module_at(files: Files, path: str, package_only: bool = False) -> Location | None:
    candidates = [joined(path, "__init__.py"), joined(path, "__init__.pyi")]
    if not package_only:
        candidates[1:1] = [f"{path}.py", f"{path}.pyi"]
    found = next(filter(files.exists, candidates), None)
    return Location(found) if found else Location(f"{path}/") if files.is_directory(path) else None


def _roots(files: Files, directory: str) -> tuple[str, ...]:
    """What may be on `sys.path` for a file: each folder above it that is no package, then every project's sources."""
    above = [one for one in directories_above(f"{directory}/x") if not files.exists(joined(one, "__init__.py"))]
    near = [joined(folder, sources) for folder in [*above, ""] for sources in _SOURCE_FOLDERS]
    return tuple(dict.fromkeys([*filter(files.is_directory, near), *files.once(_project_roots)]))


def _project_roots(files: Files) -> tuple[str, ...]:
    projects = sorted({posixpath.dirname(path) for name in _PROJECT_FILES for path in files.named(name)})
    return tuple(filter(files.is_directory, (joined(one, sources) for one in projects for sources in _SOURCE_FOLDERS)))


def _submodule(files: Files, package: str, name: str) -> Location | None:
    folder, file = posixpath.split(package)
    return _module_at(files, joined(folder, name)) if file in ("", "__init__.py", "__init__.pyi") else None


SEMANTICS = Semantics(
    locate=_locate,
    submodule=_submodule,
    re_exporting_files=("__init__.py", "__init__.pyi"),
    dynamic=True,
    constructors=("__init__", "__new__"),
    call_method="__call__",
    index_method="__getitem__",
    iterate_method="__iter__",
    enter_method="__enter__",
    class_member="__class__",
    builtins=frozenset(dir(builtins)),
    wrapper_types=words("Iterator Generator AsyncIterator AsyncGenerator ContextManager AbstractContextManager"),
    iterates_keys=words("dict Dict Mapping MutableMapping defaultdict DefaultDict OrderedDict"),
    element_methods=words("get pop popleft setdefault"),
    view_methods=words("values copy"),
    pair_methods=words("items"),
    common_methods=words(
        """add append appendleft clear close copy count decode difference discard encode endswith exists extend find
        flush format get group index insert intersection items join keys lower lstrip match open partition pop popitem
        put read readline readlines remove replace reverse rsplit rstrip search seek set setdefault sort split
        splitlines startswith strip sub title union update upper values write"""
    ),
)
