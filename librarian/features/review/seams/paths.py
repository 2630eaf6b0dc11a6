"""Imports, builds, CI and manifests that still name a file that the change deleted or moved."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from posixpath import basename, dirname, join, normpath

from librarian.features.review.findings import Finding
from librarian.features.review.seams.lines import Line, Lines
from librarian.sources.git import GitError

_BUILD = re.compile(
    r"(?:^|/)(?:\.github/(?:workflows|actions)/.*\.ya?ml|\.(?:circleci|buildkite|woodpecker|husky)/.*|action\.ya?ml"
    r"|\.(?:gitlab-ci|travis|drone|pre-commit-config|goreleaser|readthedocs)\.ya?ml|[\w-]*pipelines?\.ya?ml|Jenkinsfile"
    r"|[^/]*(?:Docker|Container|docker)file(?:\.[\w-]+)?|(?:GNU)?[Mm]akefile|[^/]*\.mk|[Jj]ustfile"
    r"|Taskfile\.ya?ml|Procfile|[^/]*compose[^/]*\.ya?ml|(?:package|composer|angular|project|[jt]sconfig[^/]*)\.json"
    r"|(?:pyproject|Cargo|netlify|fly)\.toml|setup\.(?:cfg|py)|tox\.ini|requirements[^/]*\.(?:txt|in)|CMakeLists\.txt"
    r"|pom\.xml|[^/]*\.(?:gradle|gradle\.kts|csproj|sln|gemspec|sh|bash))$"
)
_STYLE = (".css", ".scss", ".sass", ".less")
_CODE = re.compile(
    r"\.(?:[cm]?[jt]sx?|vue|svelte|astro|py|rb|go|rs|php|java|kt|cs|html?|erb|jinja2?|j2|tmpl|s?css|sass|less)$"
)
_TOKEN = re.compile(r"[\w@~.$+/{}()\[\]-]*\w")
_COMMENT = re.compile(r"\s*(?:#|//(?!go:embed)|/?\*|<!--|\{#)")
# What stands before a path that cannot be missing.
_IMPORTS = re.compile(
    r"""(?:\b(?:from|import|require)\s*\(?|@(?:import|use|forward)\s+(?:url\()?|\binclude_(?:str|bytes)!\()\s*["']$"""
    r"|^//go:embed .*$"
)
_NEEDS = re.compile(
    r"""(?:(?:^|[\s"'@;&|(\[])(?:(?:ba|z)?sh|source|python3?|node|tsx|ts-node|ruby|php|perl)["',]*\s+"""
    r"|\b(?:run|script|dockerfile|env_file|uses|readme|entrypoint)\s*[:=]\s*|\bpip3? install .*-r\s*|^-r\s*"
    r"""|^\s*(?:COPY|ADD)\s(?!.*--from).*)["']?$"""
)
_STARTS_COMMAND = re.compile(r"""(?:^\s*(?:- |RUN |@)?|&& |": ")$""")
# The line makes the file, removes it, or does without it.
_DOES_WITHOUT = re.compile(
    r"(?i)(?:\b(?:rm|rimraf|touch|tee|curl|wget|unlink|mkdir)\b|ignore|exclude|exist|hashFiles|wildcard|\btest -"
    r"""|\[ +!? ?-|write|-include|(?:>|\s-o|--out[\w-]*|\b(?:cp|mv|ln)\s+(?:-\w+\s+)*[^\s-]\S*\s)[\s="']*$|!$)"""
)
_FILTER = re.compile(r"(?i)paths|ignore|exclude|omit|changes|filters|cache|artifacts")
_ROOTS = re.compile(r"^(?:\$\{\{[^}]*\}\}|\$[({]?\w+[)}]?|[@~])/")  # A variable or an alias, for some folder above.
_SERVED = ("static", "public", "assets", "wwwroot")


def stale_paths(lines: Lines) -> Iterator[Finding]:
    if not lines.gone:
        return
    head = lines.comparison.change.head
    there = {*head, *(folder for path in head for folder in _folders(path))}
    gone = lines.gone | {folder: None for path in lines.gone for folder in _folders(path)}
    by_name: dict[str, list[str]] = defaultdict(list)
    for path in (path for path in gone if path not in there):
        for name in _spellings(path):
            by_name[name].append(path)
    there |= {path[at:] for path in head if basename(path) in by_name for at in range(len(path)) if path[at] == "/"}
    origins = {one.path: one for one in lines.comparison.change.files}
    added = cache(lambda path: lines.added(origins[path]) if path in origins else {})
    for line in dict.fromkeys(lines.naming(by_name, f"{_CODE.pattern}|{_BUILD.pattern}")):
        is_build = bool(_BUILD.search(line.path))
        if _COMMENT.match(line.text) or line.path.endswith("ignore"):
            continue
        is_new = line.number in added(line.path)
        for token, before, after in _tokens(line.text):
            if basename(token) not in by_name:
                continue
            is_import = _is_import(lines, line, before)
            if (is_new and not is_import) or (not is_import and _DOES_WITHOUT.search(before)):
                continue
            meant = _meant(token, line.path, by_name[basename(token)], there, is_import, is_build)
            if not meant or (meant not in lines.gone and not (is_build and ("/" in token or "COPY" in before))):
                continue
            doubt = _doubt(lines, line, token, before, after) if is_build else _doubt_in_code(token, before, is_import)
            if doubt == "" and is_build and re.sub(r"\.([cm]?)js$", r".\1ts", meant) in there:
                doubt = "TypeScript may compile it"
            if doubt is not None and not _is_made(lines, meant, token, line):
                fate = f"moved to {gone[meant]}" if gone[meant] else "is deleted" if meant in lines.gone else "is gone"
                yield line.finding(f"{'Imports' if is_import else 'Names'} {meant}, which {fate}", None, doubt)


def _is_import(lines: Lines, line: Line, before: str) -> bool:
    """One that is itself in a string, as in a generator or a test's sample, imports nothing here."""
    if not (found := _IMPORTS.search(before)) or line.path.endswith((".py", ".java", ".kt", ".cs")):
        return False
    lead = before[: found.start()]
    ticks = sum(text.count("`") for text in lines.of(line.path)[: line.number - 1]) + lead.count("`")
    return not (ticks % 2 or lead.count('"') % 2 or lead.count("'") % 2)


def _folders(path: str) -> Iterator[str]:
    while path := dirname(path):
        yield path


def _spellings(path: str) -> set[str]:
    """Sass leaves out a partial's underscore and its ending."""
    name = basename(path)
    return {name, name.lstrip("_").rpartition(".")[0]} if name.endswith((".scss", ".sass", ".less")) else {name}


def _tokens(text: str) -> Iterator[tuple[str, str, str]]:
    """Each word that can be a path, with the text before and after it."""
    for found in _TOKEN.finditer(text):
        # A bracket is part of a path only as in `$(ROOT)/a` and `app/(main)/a`, and not in `url(a.png)`.
        call = re.match(r"[\w.]*[(\[](?![^)\]]*[)\]]/)", found[0])
        start = found.start() + (call.end() if call else 0)
        yield text[start : found.end()], text[:start], text[found.end() :]


def _meant(token: str, user: str, paths: list[str], there: set[str], is_import: bool, is_build: bool) -> str | None:
    """Which of the paths it named, unless something that is `there` fits too. That also has `/b/c` for `a/b/c`."""
    bare = _ROOTS.sub("", token).lstrip("/")
    folders = [*_folders(user), ""]
    if token.startswith(".") and (is_import or user.endswith(_STYLE)):
        folders = folders[:1]
    elif not is_build and not (is_import and token.startswith(("@/", "~/"))):
        if is_import and not user.endswith((*_STYLE, ".go", ".rs")):
            return None  # A package's.
        # Several folders can be served as one, so a file that moves between them keeps its URL.
        if f"/{bare}" in there:
            return None
        served = [folder for path in paths for folder in _folders(path) if basename(folder) in _SERVED]
        folders = [*(folders if "/" in token else folders[:1]), *served]
    elif not is_build:
        folders += [join(folder, "src") for folder in folders]
    places = [normpath(join(folder, bare)) for folder in folders]
    if user.endswith(_STYLE) and is_import:
        endings = [(start, ending) for start in ("", "_") for ending in (*_STYLE, "/_index.scss", "/index.scss")]
        places += [join(dirname(one), start + basename(one) + ending) for one in places for start, ending in endings]
    # TypeScript's `./a.js` is `a.ts`.
    twins = [re.sub(r"\.([cm]?)jsx?$", rf".\1{ending}", one) for one in places for ending in ("ts", "tsx")]
    if not there.isdisjoint([*places, *(twins if is_import else ())]):
        return None
    # An absolute path in a build is where the repository was copied to.
    copied = [
        path for path in paths if is_build and token.startswith("/") and "/" in path and token.endswith(f"/{path}")
    ]
    return next((one for one in [*places, *copied] if one in paths), None)


def _doubt_in_code(token: str, before: str, is_import: bool) -> str | None:
    """None where it is no path at all."""
    if is_import:
        return ""
    return "only the path matches" if "." in basename(token) and before.endswith(("'", '"', "`", "url(")) else None


def _doubt(lines: Lines, line: Line, token: str, before: str, after: str) -> str | None:
    """None where the line does not need the file."""
    is_copy = re.match(r"\s*(?:COPY|ADD)\s", before)
    if (is_copy and ("--from" in before or not after.strip("\"'] /"))) or after.startswith(("*", "/*")):
        return None
    is_needed = _NEEDS.search(before) or (
        token.startswith("./") and _STARTS_COMMAND.search(before) and after[:1] != ":"
    )
    if not is_needed and not re.search(r"[./]", token):
        return None
    if re.fullmatch(r"""\s*(?:- )?["']?""", before):
        above = reversed(lines.of(line.path)[max(0, line.number - 50) : line.number - 1])
        if _FILTER.search(next((text for text in above if text.rstrip().endswith((":", "["))), "")):
            return None
    is_sure = is_needed and "||" not in after and not token.startswith(("$", "/")) and not line.path.endswith("sh")
    is_sure = is_sure and not re.search(r"\bcd ", before)
    return "" if is_sure else "the build may make it, or do without it"


def _is_made(lines: Lines, path: str, token: str, line: Line) -> bool:
    """Git now ignores it, or the file that names it has a rule or a step that makes it or tests for it."""
    name = re.escape(token.removeprefix("./"))
    makes = re.compile(rf"""^{name}\s*:|(?:>|\s-[oefx]|--out[\w-]*|\btouch|\btee)[\s="']*(?:\./)?{name}(?![\w.])""")
    if _BUILD.search(line.path) and any(makes.search(text) for text in lines.of(line.path)):
        return True
    with suppress(GitError):  # Also how git says no.
        asked = f"./{path}\0".encode(errors="replace")
        tree = lines.comparison.change.versions.tree
        return bool(tree.git("--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin", stdin=asked))
    return False
