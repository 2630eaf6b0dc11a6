"""The tests that `go test` runs, with the build tags that each file needs."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname

from librarian.features.test_selection.code import Code, Part
from librarian.features.test_selection.conditions import Condition, holds, names_in, parsed, subsets
from librarian.features.test_selection.suites import NOT_BUILT, Case, Suite

_CASE = re.compile(r"(?!TestMain$)(?:Test|Fuzz|Example)(?![a-z])")
_CONSTRAINT = re.compile(r"^//(?:go:build| ?\+build) (.*)", re.M)
_PACKAGE = re.compile(r"^package ", re.M)
_ON = re.compile(r"linux|unix|amd64|cgo|gc|go1\.\d+")
_PLATFORM = re.compile(
    r"aix|android|darwin|dragonfly|(?:free|net|open)bsd|hurd|illumos|ios|js|linux|plan9|solaris|wasip1|windows|zos"
    r"|386|amd64|arm(?:64)?|loong64|mips(?:64)?(?:le)?|ppc64(?:le)?|riscv64|s390x|wasm"
)
_NOT_TAGS = re.compile(rf"{_PLATFORM.pattern}|ignore|gccgo|race|[am]san|goexperiment\..*|")  # `-tags` is not for these.


def go_cases(code: Code, paths: list[str]) -> Iterator[Case]:
    for path in paths:
        if path.endswith("_test.go"):
            suite = _suite(code, path)
            package = f"./{dirname(suite.relative(path))}".removesuffix("/")
            for part in code.members.get(path, ()):
                if part.kind == "function" and _CASE.match(part.name) and _runs(code, part):
                    yield Case(suite, part.name, package, path, part.line, part.id, part.id, path)


def _runs(code: Code, part: Part) -> bool:
    return not part.name.startswith("Example") or "output:" in code.source(part).lower()


def _suite(code: Code, path: str) -> Suite:
    folder, condition = dirname(code.nearest(path, "go.mod") or ""), _constraint(path, code.text(path))
    for tags in subsets([name for name in names_in(condition) if not _NOT_TAGS.fullmatch(name)]):
        if holds(condition, lambda name: name in tags or bool(_ON.fullmatch(name))):  # noqa: B023
            return Suite(folder, "go", ("go", "test", *(("-tags", ",".join(tags)) if tags else ())))
    return Suite(folder, "go", ("go", "test"), NOT_BUILT)


def _constraint(path: str, text: str) -> Condition:
    header = _PACKAGE.split(text, maxsplit=1)[0]
    lines = _CONSTRAINT.findall(header)
    # Before Go 1.17, a space meant "or" and a comma "and".
    lines = lines[:1] if "//go:build" in header else ["||".join(line.split()).replace(",", "&&") for line in lines]
    endings = basename(path).removesuffix("_test.go").split("_")[1:][-2:]
    platforms = list(filter(_PLATFORM.fullmatch, endings)) if endings and _PLATFORM.fullmatch(endings[-1]) else []
    return "all", [*map(parsed, lines), *platforms]
