"""Reads manifests and lock files as text. None is ever run, so what a build script computes is not seen."""

import re
from collections.abc import Callable
from posixpath import dirname

from librarian.sources.documents import Malformed
from librarian.sources.manifests import dotnet, go, javascript, jvm, native, php, python, ruby, rust
from librarian.sources.manifests.facts import Manifest

_READERS: list[tuple[str, str, Callable[[str, str], Manifest]]] = [
    (r"pyproject\.toml", "pypi", python.pyproject),
    (r"setup\.py", "pypi", python.setup_script),
    (r"setup\.cfg", "pypi", python.setup_config),
    (r"Pipfile", "pypi", python.pipfile),
    (
        r"([\w.-]+[-_])?requirements([-_.][\w.-]+)?\.(txt|in)|requirements/[\w.-]+\.(txt|in)",
        "pypi",
        python.requirements,
    ),
    (r"(uv|poetry|pdm)\.lock|pylock(\.[\w-]+)?\.toml", "pypi", python.lock),
    (r"Pipfile\.lock", "pypi", python.pipfile_lock),
    (r"package\.json", "npm", javascript.package),
    (r"pnpm-workspace\.yaml", "npm", javascript.pnpm_workspace),
    (r"package-lock\.json|npm-shrinkwrap\.json", "npm", javascript.npm_lock),
    (r"pnpm-lock\.yaml", "npm", javascript.pnpm_lock),
    (r"yarn\.lock", "npm", javascript.yarn_lock),
    (r"bun\.lock", "npm", javascript.bun_lock),
    (r"go\.(mod|work)", "go", go.module),
    (r"pom\.xml", "maven", jvm.pom),
    (r"build\.gradle(\.kts)?", "maven", jvm.gradle_build),
    (r"settings\.gradle(\.kts)?", "maven", jvm.gradle_settings),
    (r"gradle/libs\.versions\.toml", "maven", jvm.gradle_catalog),
    (r"gradle\.lockfile", "maven", jvm.gradle_lock),
    (r"Cargo\.toml", "cargo", rust.cargo),
    (r"Cargo\.lock", "cargo", rust.lock),
    (r"[^/]+\.(cs|fs|vb)proj|Directory\.(Packages|Build)\.props|packages\.config", "nuget", dotnet.project),
    (r"[^/]+\.slnx?", "nuget", dotnet.solution),
    (r"packages\.lock\.json", "nuget", dotnet.lock),
    (r"CMakeLists\.txt", "cmake", native.cmake),
    (r"conanfile\.(txt|py)", "conan", native.conan),
    (r"conan\.lock", "conan", native.conan_lock),
    (r"vcpkg\.json", "vcpkg", native.vcpkg),
    (r"Gemfile|gems\.rb|[^/]+\.gemspec", "rubygems", ruby.gems),
    (r"Gemfile\.lock|gems\.locked", "rubygems", ruby.lock),
    (r"composer\.json", "composer", php.composer),
    (r"composer\.lock", "composer", php.lock),
]
PATHS = f"(^|/)({'|'.join(pattern for pattern, _, _ in _READERS)})$"  # For Python and for DuckDB.


def read(path: str, text: str) -> tuple[str, str, Manifest]:
    """The ecosystem, the folder that the file speaks for, and what it says. The path must match PATHS."""
    matches = (re.search(f"(^|/)({pattern})$", path) for pattern, _, _ in _READERS)
    start, number = min((match.start(2), number) for number, match in enumerate(matches) if match)
    _, ecosystem, reader = _READERS[number]
    try:
        manifest = reader(path, text)
    except Malformed as error:
        manifest = Manifest(problem=str(error))
    return ecosystem, dirname(path[:start]) or ".", manifest
