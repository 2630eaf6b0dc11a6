"""What Nuxt, unplugin and SvelteKit set up by convention: components and functions with no import, and aliases."""

import posixpath
import re

from librarian.languages.facts import Declaration
from librarian.languages.semantics import APPLICATION, Files, Location, directories_above, joined
from librarian.languages.typescript.markup import pascal_case

_SCANNED = re.compile(r"(?:^|/)(?:composables|utils|stores)/")
_NUXT = ("nuxt.config.ts", "nuxt.config.js", "nuxt.config.mjs")
_SOURCES = ("", "app/", "src/")
_WORD = re.compile(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])")


def is_provided(path: str, declaration: Declaration) -> bool:
    is_exported = declaration.parent is None and (declaration.kind == "export" or "export" in declaration.modifiers)
    return declaration.parent == APPLICATION or (is_exported and bool(_SCANNED.search(path)))


def application(files: Files, importer: str) -> Location | None:
    root = files.once(_root, posixpath.dirname(importer))
    if not files.once(_uses, root, "unplugin-auto-import"):
        return Location(root) if importer.endswith(".vue") else None
    if importer.startswith(f"{root}server/"):
        return Location(root, members=(f"{root}server/utils/", f"{root}shared/utils/"))
    folders = [f"{root}{source}{name}/" for source in _SOURCES for name in ("composables", "utils", "stores")]
    return Location(root, members=(*folders, f"{root}shared/utils/"))


def component(files: Files, importer: str, name: str) -> Location | None:
    if pascal_case(_stem(importer)) == name:  # A component may render itself.
        return Location(importer)
    known = files.once(_components, files.once(_root, posixpath.dirname(importer)))
    path = known.get(name) or known.get(name.removeprefix("Lazy"))
    return Location(path) if path else None


def aliased(files: Files, folder: str, module: str) -> list[str]:
    """Where the aliases of SvelteKit and Nuxt lead. They stand in a `tsconfig.json` that is made by the build."""
    alias, _, rest = module.partition("/")
    if alias not in ("$lib", "~", "@", "~~", "@@", "#shared"):
        return []
    root = files.once(_root, folder)
    if alias == "$lib":
        return [joined(root, "src/lib", rest)]
    sources = {"~": _SOURCES[::-1], "@": _SOURCES[::-1], "#shared": ("shared",)}.get(alias, ("",))
    return [joined(root, source, rest) for source in sources] if _is_nuxt(files, root) else []


def _is_nuxt(files: Files, root: str) -> bool:
    return any(files.exists(root + name) for name in _NUXT)


def _root(files: Files, folder: str) -> str:
    """The application's folder, with a slash at its end unless it is the repository's."""
    marks = (joined(one, name) for one in directories_above(joined(folder, "x")) for name in (*_NUXT, "package.json"))
    root = posixpath.dirname(next(filter(files.exists, marks), ""))
    return root and f"{root}/"


def _uses(files: Files, root: str, plugin: str) -> bool:
    """Nuxt has both plugins built in."""
    return _is_nuxt(files, root) or f'"{plugin}"' in files.text(f"{root}package.json")


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def _vue_files(files: Files) -> tuple[str, ...]:
    return files.ending(".vue")


def _components(files: Files, root: str) -> dict[str, str]:
    """By Nuxt's name, which starts with the folders, and by the file's name alone, as unplugin has it."""
    if not files.once(_uses, root, "unplugin-vue-components"):
        return {}
    whole: dict[str, str] = {}
    short: dict[str, str] = {}
    for path in files.once(_vue_files):
        for folder in filter(path.startswith, (f"{root}{source}components/" for source in _SOURCES)):
            folders = [word.title() for word in _WORD.findall(posixpath.dirname(path.removeprefix(folder)))]
            own = "" if _stem(path) == "index" else pascal_case(_stem(path))
            # `base/BaseButton.vue` is `BaseButton`: the folders' last words are not said twice.
            kept = next(n for n in range(len(folders) + 1) if own.startswith("".join(folders[n:])))
            whole.setdefault("".join(folders[:kept]) + own, path)
            name = own or "".join(folders[-1:])
            short[name] = "" if name in short else path
    return short | whole
