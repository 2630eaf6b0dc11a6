"""Classifies a file's role (source, test, docs and so on), and detects files that are not worth indexing."""

import re
from collections.abc import Callable
from dataclasses import asdict
from posixpath import basename, dirname

from librarian.model.entity import Role
from librarian.settings import PROJECT_FILE, Roles
from librarian.sources.globs import matcher
from librarian.text import is_binary

ATTRIBUTES = {
    "linguist-vendored": Role.VENDORED,
    "linguist-generated": Role.GENERATED,
    "linguist-documentation": Role.DOCS,
}

# A folder's name alone does not show that code is someone else's: `vendor` or `build` may be first-party.
_VENDORED_FOLDER = re.compile(r"(?:^|/)(?:node_modules|site-packages|bower_components|third[_-]?party)(?:/|$)")
ASSET = re.compile(r"\.(?:[cm]?js|css|less|s[ac]ss|map|d\.ts)$")
STATIC_FOLDER = re.compile(r"(?:^|/)(?:static|public|assets|wwwroot|webapp)/")
# Where Go, Bundler, Rails, pip and Yarn put what they fetch, and the wrappers that Maven and Gradle write.
_VENDORED_PATH = re.compile(
    r"(?:^|/)(?:vendor/(?:[\w-]+\.[a-z]{2,}|assets|bundle|javascript)/|_vendor/|\.yarn/(?:releases|plugins|sdks)/"
    r"|(?:mvnw|gradlew)(?:\.cmd|\.bat)?$|\.mvn/wrapper/\w+\.java$)"
)
# Under a static folder: `js/vendor/a.js`, `libs/editor/a.js` or `jquery-3.6.0.js`.
_VENDORED_ASSET = re.compile(
    r"(?:[^/]+/){0,2}vendors?/|libs?/[^/]+/|(?:[^/]+/)*[\w.-]{1,60}[.-]v?\d+\.\d+\.\d+(?:\.[a-z]+)+$"
)
_JVM_PACKAGE = re.compile(r"(?<=src/main/)(?:java|kotlin|scala|groovy)/.*")
# Not any word: `ab_tests` and `test_runner` are parts of a product.
_TEST_KIND = "(?:e2e|end[_-]to[_-]end|unit|integration|functional|acceptance|smoke|regression|browser|ui)"
_TEST_FOLDER = re.compile(
    r"(?:^|/)(?:[Tt]ests?|__tests__|__mocks__|__fixtures__|testdata|e2e|\w+Test|[\w.]+\.\w*Tests?"
    rf"|tests?[_-]{_TEST_KIND}|{_TEST_KIND}[_-]?tests?)(?:/|$)"
)
_SOFT_TEST_FOLDER = re.compile(r"^(?:testing|specs?)(?:/|$)")  # Deeper down, these are often shipped packages.
_TEST_NAME = re.compile(
    r"^test_(?!.*\.[jt]sx$)|^(?:conftest|tests)\.py$|[._-](?:test|spec|test-d|unittest)\.\w+$|[a-z]Tests?\.\w+$"
    rf"|^e2e[_-]tests?[._-]|^tests[_-]{_TEST_KIND}\.py$|\.(?:e2e|cy)\.[cm]?[jt]sx?$"
)
_GO_DOUBLES = re.compile(r"/testing/(?:[^/]+/){0,3}(?:mock|fake|stub|fixture)s?/")
_RUST_TEST_FILE = re.compile(r"^#!\[cfg\((?:all\()?test[,)]", re.M)
_DOCS_FOLDER = re.compile(r"^(?:docs?|documentation)(?:/|$)", re.I)
_DOCS_NAME = re.compile(
    r"\.(?:md|mdx|markdown|rst|adoc|asciidoc|rdoc|org|txt|pod)$"
    r"|^(?:readme|licen[sc]e|copying|notice|changelog|changes|news|authors|contributing|history)(?:[.-]\w+)?$",
    re.I,
)
_CONFIG_NAME = re.compile(
    r"^\.|\.(?:toml|ya?ml|jsonc?|ini|cfg|conf|properties|xml|gradle|gradle\.kts|cmake|mk|csproj|sln|gemspec|tf|env)$"
    r"|^(?:makefile|dockerfile|gemfile|rakefile|procfile|codeowners|go\.mod|go\.work|setup\.py|manifest\.in)$"
    r"|^cmakelists\.txt$|^(?:requirements|constraints).*\.txt$|\.config\.[cm]?[jt]s$|^dockerfile\.",
    re.I,
)
# PHP keeps translations in arrays, where other languages keep them in JSON or YAML.
_TRANSLATION = re.compile(r"(?:^|/)(?:lang|languages|locales?)/[a-z]{2,3}(?:[_-]\w+)?(?:/[a-z_-]+)?\.php$")
_GENERATED_NAME = re.compile(r"[.-]lock(?:\.json|\.yaml)?$|^go\.sum$|\.(?:pb\.go|gen\.\w+|snap)$|_pb2(?:_grpc)?\.pyi?$")
_GENERATED_HEADER = re.compile(
    r"^\W{1,8}(?:@generated|code generated .*do not edit|<?auto-?generated|(?:this (?:file|code) (?:is|was|has been) )"
    r"(?:auto(?:matically )?-?)?generated|(?:auto(?:matically )?-?)?generated (?:by|from) .*do not (?:edit|modify))",
    re.I | re.M,
)
# What webpack and esbuild put first in a bundle.
_BUNDLE_HEADER = re.compile(r"^/\*{6}/ |^\(\w+\[.webpack(?:Jsonp|Chunk)|^ *var __defProp = Object\.", re.M)
_HASHED_NAME = re.compile(r"[.-](?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{8,64}(?:\.chunk)?\.(?:js|css)$")
_HEADER_CHARACTERS = 600
_MINIFIABLE = re.compile(r"\.(?:[cm]?js|css|map|svg|json|html?)$")
_LONG_LINE = 500  # Characters a line on average. Written code averages under 50.
EXPORTED_NOTES = "exported notes"
# Its first line, after any byte-order mark or conflict marker, with any spacing and order of keys.
_NOTES_FILE = re.compile(
    rb'[\xef\xbb\xbf\xfe\xff\s]*(?:<{7}.*\n)?\{(?=.*"id" *: *"[0-9a-f]{32}")(?=.*"format" *: *\d)'
    rb'(?=.*"(?:noted_at" *:|removed" *: *true))'
)
_NOTE_BYTES = 200_000  # Longer than the line of any ordinary note.
OWN_REPORT = "Librarian's report"
# The head of the page that `librarian report` writes, by default into the repository.
_REPORT_HEAD = re.compile(rb"""'sha256-[^']+'">\s+<link rel="icon" href="data:,">\s+<title>[^<]+ Librarian</title>""")
_REPORT_HEAD_BYTES = 2_000  # Its title ends at about 450, plus the repository's name.


def unreadable_reason(data: bytes) -> str | None:
    if is_binary(data):
        return "binary"
    # A copy in the index would outlast a note's correction or removal. Without its NULs, UTF-16 matches too.
    if _NOTES_FILE.match(data[:_NOTE_BYTES].replace(b"\0", b"")):
        return EXPORTED_NOTES
    if _REPORT_HEAD.search(data, 0, _REPORT_HEAD_BYTES):
        return OWN_REPORT
    return "Git LFS pointer" if data.startswith(b"version https://git-lfs.github.com/spec/") else None


def is_minified(path: str, text: str) -> bool:
    dense = len(text) > 2 * _LONG_LINE and len(text) > _LONG_LINE * (text.count("\n") + 1)
    return bool(_MINIFIABLE.search(path)) and (dense or ".min." in basename(path))


def declared_roles(roles: Roles) -> Callable[[str], Role | None]:
    matchers = [(Role(name), matcher(patterns, PROJECT_FILE)) for name, patterns in asdict(roles).items()]
    return lambda path: next((role for role, matches in matchers if matches(path)), None)


def usual_role(path: str, text: str, is_code: bool) -> Role:
    """By the conventions that ecosystems share."""
    folder, name = dirname(path), basename(path)
    static = STATIC_FOLDER.search(path) if ASSET.search(name) else None
    if _VENDORED_FOLDER.search(folder) or _VENDORED_PATH.search(path):
        return Role.VENDORED
    if static and _VENDORED_ASSET.match(path, static.end()):
        return Role.VENDORED
    if static and _is_bundle(name, text):
        return Role.GENERATED
    if static and "define.amd" in text:  # Only what is published for any page asks which module loader it has.
        return Role.VENDORED
    if _GENERATED_NAME.search(name) or _GENERATED_HEADER.search(text, 0, _HEADER_CHARACTERS):
        return Role.GENERATED
    folder = _JVM_PACKAGE.sub("", folder)  # Under src/main, `test` is the name of a package that ships.
    if _TEST_FOLDER.search(folder) or (is_code and (_TEST_NAME.search(name) or _SOFT_TEST_FOLDER.search(folder))):
        return Role.TEST
    if _is_go_fixture(path, text) or (name.endswith(".rs") and _RUST_TEST_FILE.search(text)):
        return Role.TEST
    if _CONFIG_NAME.search(name) or _TRANSLATION.search(path):
        return Role.CONFIG
    if _DOCS_FOLDER.search(folder) or (not is_code and _DOCS_NAME.search(name)):
        return Role.DOCS
    return Role.SOURCE


def _is_go_fixture(path: str, text: str) -> bool:
    """A `testing` package may be a library that ships, but its mocks are for tests, and nothing can import a `main`."""
    is_inside = path.endswith(".go") and "/testing/" in path
    return is_inside and bool(_GO_DOUBLES.search(path) or re.search(r"^package main\b", text, re.M))


def _is_bundle(name: str, text: str) -> bool:
    head = text[:_HEADER_CHARACTERS]
    is_one_line = len(head.partition("\n")[0]) > _LONG_LINE / 2 and not head.startswith(("/", "@import"))
    return bool(is_one_line or _HASHED_NAME.search(name) or _BUNDLE_HEADER.search(head))
