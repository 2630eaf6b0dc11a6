import json
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from librarian.sources import manifests
from librarian.sources.documents import Malformed, from_yaml

POM = """
    <project xmlns="http://maven.apache.org/POM/4.0.0">
      <parent><groupId>org.shop</groupId><version>2</version></parent><artifactId>core</artifactId>
      <properties><v>4.13</v></properties>
      <dependencies>
        <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>${v}</version>
          <scope>test</scope></dependency>
      </dependencies>
    </project>"""

# Each file, with its package's name and what it declares: name, range, scope and line.
DECLARED = {
    "pyproject.toml": (
        """
        [project]
        name = "shop"
        keywords = ["flask"]
        dependencies = [
          "Flask[async] >=3 ; python_version > '3'",
        ]
        [project.optional-dependencies]
        fast = ["orjson"]
        [dependency-groups]
        tests = ["pytest", {include-group = "x"}]
        [tool.poetry.dependencies]
        python = "^3.11"
        redis = {version = "^5", optional = true}
        """,
        "shop",
        [
            ("Flask", ">=3", "runtime", 5),
            ("orjson", "", "optional", 8),
            ("pytest", "", "dev", 10),
            ("redis", "^5", "optional", 13),
        ],
    ),
    "setup.py": (
        "NEEDS = ('six>1',)\nsetup(name='shop', install_requires=NEEDS)",
        "shop",
        [("six", ">1", "runtime", 2)],
    ),
    "setup.cfg": ("[metadata]\nname = shop\n[options]\ninstall_requires =\n  six", "shop", [("six", "", "runtime", 5)]),
    "Pipfile": ("[dev-packages]\nblack = '*'", "", [("black", "*", "dev", 2)]),
    "requirements/dev.txt": (
        "# six\n-r base.txt\nruff==1.2 \\\n  --hash=sha256:0\n-e git+https://example.com/a#egg=a\nhttps://example.com/b",
        "",
        [("ruff", "==1.2", "dev", 3), ("a", "", "dev", 5)],
    ),
    "package.json": (
        '{"name": "web", // A comment\n"scripts": {"t": "vite"},\n"devDependencies": {\n"vite": "^5",}}',
        "web",
        [("vite", "^5", "dev", 4)],
    ),
    "go.mod": (
        "module example.com/a\nrequire example.com/b v1.0.0\nrequire (\n\texample.com/c v2.0.0 // indirect\n)",
        "example.com/a",
        [("example.com/b", "v1.0.0", "runtime", 2), ("example.com/c", "v2.0.0", "indirect", 4)],
    ),
    "pom.xml": (POM, "org.shop:core", [("junit:junit", "4.13", "dev", 5)]),
    "build.gradle.kts": (
        'val v = "1.2"\n// api("no:no:1")\napi("a.b:c:$v")\ntestImplementation group: "d", name: "e", version: "3"',
        "",
        [("a.b:c", "1.2", "runtime", 3), ("d:e", "3", "dev", 4)],
    ),
    "Cargo.toml": (
        '[package]\nname = "shop"\n[target."cfg(unix)".dependencies]\nrng = {package = "rand", version = "0.8"}',
        "shop",
        [("rand", "0.8", "runtime", 4)],
    ),
    "Shop.csproj": (
        '<Project><ItemGroup>\n<PackageReference Include="Dapper" Version="2.1"/>\n'
        '<ProjectReference Include="..\\Core\\Core.csproj"/></ItemGroup></Project>',
        "Shop",
        [("Dapper", "2.1", "runtime", 2), ("Core", "", "runtime", 3)],
    ),
    "CMakeLists.txt": (
        "PROJECT(shop VERSION 1)\n# find_package(No)\nfind_package(ZLIB 1.2\n REQUIRED)",
        "shop",
        [("ZLIB", "1.2", "runtime", 3)],
    ),
    "conanfile.txt": ("[requires]\nzlib/1.3\n[options]\nzlib/1:shared=True", "", [("zlib", "1.3", "runtime", 2)]),
    "conanfile.py": (
        "class A:\n  name = 'shop'\n  def r(self):\n    self.tool_requires('cmake/[>=3]')",
        "shop",
        [("cmake", "[>=3]", "build", 4)],
    ),
    "vcpkg.json": ('{"dependencies": [{"name": "fmt", "version>=": "9"}]}', "", [("fmt", ">=9", "runtime", 1)]),
    "Gemfile": (
        "group :test do\n  if x\n  end\n  gem 'rspec'\nend\ngem 'rails', '~> 7', '>= 7.1', require: 'x'",
        "",
        [("rspec", "", "dev", 4), ("rails", "~> 7, >= 7.1", "runtime", 6)],
    ),
    "shop.gemspec": ("s.name = 'shop'\ns.add_development_dependency('rake')", "shop", [("rake", "", "dev", 2)]),
    "composer.json": ('{"name": "a/b", "require": {"php": "8", "c/d": "^1"}}', "a/b", [("c/d", "^1", "runtime", 1)]),
}
LOCKED = {
    "uv.lock": '[[package]]\nname = "a"\nversion = "1.2"',
    "poetry.lock": '[[package]]\nname = "a"\nversion = "1.2"',
    "Cargo.lock": '[[package]]\nname = "a"\nversion = "1.2"',
    "Pipfile.lock": '{"default": {"a": {"version": "==1.2"}}}',
    "requirements.txt": "a==1.2\nb>=1",
    "package-lock.json": '{"packages": {"node_modules/a": {"version": "1.2"}, "node_modules/a/node_modules/b": {}}}',
    "npm-shrinkwrap.json": '{"dependencies": {"a": {"version": "1.2"}}}',
    "pnpm-lock.yaml": "importers:\n  .:\n    dependencies:\n      a:\n        version: 1.2(b@1)\npackages:\n  x: {}",
    "yarn.lock": '# yarn lockfile v1\n\na@^1:\n  version "1.2"\n',
    "berry/yarn.lock": '__metadata:\n  version: 8\n\n"a@npm:^1":\n  version: 1.2\n',
    "bun.lock": '{"packages": {"a": ["a@1.2", {}], "b/a": ["a@0.1"],},}',
    "packages.lock.json": '{"dependencies": {"net8.0": {"a": {"resolved": "1.2"}}}}',
    "conan.lock": '{"requires": ["a/1.2#abc%1"]}',
    "Gemfile.lock": "GEM\n  specs:\n    a (1.2-x86_64-linux)\n      b (>= 1)\n",
    "composer.lock": '{"packages": [{"name": "a", "version": "1.2"}]}',
}
CATALOG = """
    [versions]
    k = { strictly = "[3, 4[", prefer = "3.1" }
    [libraries]
    k-io = { module = "k:io", version.ref = "k" }
    k_net = { module = "k:net", version = { require = "2" } }
    log = "l:log:1!!"
    pinned = "p:pinned:1"
    [bundles]
    k-all = ["k-io", "k.net"]
"""
BUILD = """
    val late = "7"
    dependencies {
        implementation(libs.bundles.k.all)
        testImplementation(testFixtures(projects.core.dataTest))
        api(libs.log.get())
        api(libs.pinned) { version { strictly("0.9") } }
        api("s:plain:1")
        api("s:strict:1") {
            because("of a bug")
            version { prefer("5"); strictly("${late}.0") }
        }
    }
"""


def read(path, text):
    return manifests.read(path, textwrap.dedent(text).lstrip("\n"))[2]


@pytest.mark.parametrize("path", DECLARED)
def test_a_manifest_gives_its_name_and_dependencies(path):
    text, name, dependencies = DECLARED[path]
    manifest = read(path, text)
    assert (manifest.problem, manifest.name, [each[:4] for each in manifest.dependencies]) == ("", name, dependencies)


@pytest.mark.parametrize("path", LOCKED)
def test_a_lock_file_gives_the_version_in_use(path):
    assert [each[:2] for each in read(path, LOCKED[path]).locked] == [("a", "1.2")]


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("package.json", '{"name": ', "not valid JSON"),
        ("package.json", "[" * 100_000, "not valid JSON"),
        ("package.json", '{"dependencies": ["a"]}', "dependencies should be a table"),
        ("pom.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a/>', "entities"),
        ("pnpm-workspace.yaml", "[" * 200, "nested more than"),
        ("go.mod", "require (\n a v1", "never closed"),
        ("setup.py", "setup(install_requires=read())", "computes install_requires"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_is_named(path, text, cause):
    assert cause in read(path, text).problem


@pytest.mark.parametrize(
    ("line", "declared"),
    [
        ("Flask[async, dotenv] >=2.0, <4 ; python_version < '3.12'", [("Flask", ">=2.0, <4")]),
        ("six (>=1.16)  # old style", [("six", ">=1.16")]),
        ("pytz>=2011k", [("pytz", ">=2011k")]),
        ("shop @ https://example.com/shop.zip", [("shop", "@ https://example.com/shop.zip")]),
        ("ruff --hash=sha256:0", [("ruff", "")]),
        ("./wheels/shop.whl", []),
        ("not a requirement", []),
    ],
)
def test_a_requirement_keeps_its_range_as_written(line, declared):
    assert [each[:2] for each in read("requirements.txt", line).dependencies] == declared


def test_a_comment_about_xml_entities_declares_none():
    assert read("pom.xml", "<project><!-- No <!ENTITY here. --><version>2</version></project>").version == "2"


def test_yaml_aliases_merge_but_cannot_blow_up():
    assert from_yaml("a: &a {on: 3.10, b: x}\nc: {<<: *a, b: y}")["c"] == {"on": "3.10", "b": "y"}
    doubling = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    with pytest.raises(Malformed, match="aliases expand"):
        from_yaml(f"a0: &a0 x\n{doubling}")


SAMPLES = {path: case[0] for path, case in DECLARED.items()} | LOCKED
SAMPLES |= {"gradle/libs.versions.toml": CATALOG, "build.gradle": BUILD}
KEYS = st.sampled_from(["name", "dependencies", "packages", "bin", "exports", "workspaces", "version", "require", "."])
VALUES = st.recursive(st.none() | st.integers() | KEYS, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner))


@settings(max_examples=40)
@given(st.integers(0, 300), st.integers(0, 20), VALUES)
def test_damaged_files_give_text_or_a_problem_and_never_an_exception(start, length, value):
    for path, text in SAMPLES.items():
        for damaged in (text[:start] + text[start + length :], json.dumps(value)):
            manifest = read(path, damaged)
            assert all(isinstance(part, str) for each in manifest.dependencies for part in each[:3])
            assert all(isinstance(part, str) for each in manifest.locked for part in each)


@pytest.fixture(scope="module")
def monorepo(indexed_project):
    return indexed_project(
        {
            "package.json": '{"workspaces": ["js/*", "!js/old"], "scripts": {}}',
            "yarn.lock": 'zod@^3:\n  version "3.9"\n\nzod@^4:\n  version "4.1"\n',
            "js/a/package.json": '{"name": "@x/a", "bin": "dist/cli.js", "dependencies": {"zod": "^3", "@x/b": "*"}}',
            "js/a/src/cli.ts": "export const a = 1\n",
            "js/a/deep/package.json": '{"name": "deep\\ud800"}',
            "js/b/package.json": '{"name": "@x/b", "dependencies": {"zod": "^4"}}'.encode("utf-16"),
            "js/old/package.json": '{"name": "old"}',
            "js/broken/package.json": '{"name": ',
            "py/pyproject.toml": '[tool.poetry]\nname = "p"\n[tool.poetry.dependencies]\nGoogle_Auth = "^2.1"\n',
            "py/poetry.lock": '[[package]]\nname = "google-auth"\nversion = "2.5"\n',
            "rs/Cargo.toml": '[workspace]\nmembers = ["c"]\n[workspace.dependencies]\njsonwebtoken = "9.2"\n',
            "rs/c/Cargo.toml": '[package]\nname = "c"\n[dependencies]\njsonwebtoken.workspace = true\n',
            "kt/settings.gradle": "include ':app', ':lib:io'\n",
            "kt/gradle/libs.versions.toml": "[versions]\nk = '3'\n[libraries]\nk-io={module='k:io',version.ref='k'}\n",
            "kt/app/build.gradle": "dependencies {\n api libs.k.io\n api project(':lib:io')\n}\n",
            "kt/lib/io/build.gradle": "",
        }
    )


def test_workspaces_have_the_members_that_their_globs_name(monorepo):
    members = monorepo.rows("SELECT subject, workspace FROM structure WHERE workspace IS NOT NULL ORDER BY ALL")
    assert members == [("js/a", "."), ("js/b", "."), ("kt/app", "kt"), ("kt/lib/io", "kt"), ("rs/c", "rs")]


def test_versions_come_from_the_workspace_and_the_nearest_lock_file(monorepo):
    assert monorepo.rows(
        "SELECT directory, name, range, locked, local_package FROM declared_dependencies ORDER BY ALL"
    ) == [
        ("js/a", "@x/b", "*", None, "js/b"),
        ("js/a", "zod", "^3", "3.9", None),
        ("js/b", "zod", "^4", "4.1", None),
        ("kt/app", ":lib:io", None, None, "kt/lib/io"),
        ("kt/app", "k:io", "3", None, None),
        ("py", "Google_Auth", "^2.1", "2.5", None),
        ("rs/c", "jsonwebtoken", "9.2", None, None),
    ]


def test_entities_know_their_package_and_packages_their_entry_points(monorepo):
    assert monorepo.column("SELECT package_name FROM identity WHERE subject = 'js/a/src/cli.ts::a'") == ["@x/a"]
    assert monorepo.column("SELECT entry_points FROM structure WHERE subject = 'js/a'") == [["js/a/src/cli.ts"]]


def test_a_broken_manifest_is_a_gap(monorepo):
    (gap,) = [gap for gap in monorepo.json("map", "structure")["gaps"] if gap["category"] == "manifest"]
    assert gap["subjects"] == ["js/broken/package.json"]
    assert "not valid JSON" in gap["missing"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pnpm-lock.yaml", "importers: {.: {dependencies: {a: {version: '@s/b_c@1.2.3(d@4.0.0)'}}}}"),
        ("pnpm-lock.yaml", "dependencies: {a: {version: /b@1.2.3}}"),
        ("pnpm-lock.yaml", "dependencies: {a: /@s/b/1.2.3_d@4.0.0}"),
        ("pnpm-lock.yaml", "dependencies: {a: 1.2.3_d@4.0.0}"),
        ("package-lock.json", '{"dependencies": {"a": {"version": "npm:b@1.2.3"}}}'),
        ("bun.lock", '{"packages": {"a": ["b@1.2.3"]}}'),
    ],
    ids=range(6),
)
def test_a_lock_file_gives_the_version_behind_an_alias(path, text):
    assert [each[:2] for each in read(path, text).locked] == [("a", "1.2.3")]


@given(
    st.from_regex(r"(@[a-z]{1,3}/)?[a-z\d][a-z_.-]{0,5}", fullmatch=True, alphabet=st.characters(codec="ascii")),
    st.sampled_from(["^1.2", "1.2.3", ">=1 <3", "latest"]),
)
def test_an_alias_names_its_package_and_matches_yarns_lock(name, wanted):
    [declared] = read("package.json", json.dumps({"dependencies": {"the-alias": f"npm:{name}@{wanted}"}})).dependencies
    [locked] = read("yarn.lock", f'"the-alias@npm:{name}@{wanted}":\n  version "1.2.3"\n').locked
    assert (declared.name, declared.range, declared.alias) == (name, wanted, "the-alias")
    assert locked[:3] == ("the-alias", "1.2.3", wanted)


@pytest.fixture(scope="module")
def aliased(indexed_project):
    wanted = {"ms": "2.0.0", "old": "npm:ms@^1", "idle": "npm:ms@^0.7", "odd": "catalog:", "bee": "workspace:@x/b@*"}
    locked = {"ms": "2.0.0", "old": "ms@1.1.0", "idle": "ms@0.7.3", "odd": "is-odd@3.0.1"}
    importer = {"dependencies": {name: {"version": version} for name, version in locked.items()}}
    return indexed_project(
        {
            "package.json": json.dumps({"name": "root", "dependencies": wanted}),
            "pnpm-workspace.yaml": "packages: [b]\ncatalog:\n  odd: npm:is-odd@^3\n",
            "pnpm-lock.yaml": json.dumps({"importers": {".": importer}}),
            "b/package.json": '{"name": "@x/b"}',
            "a.js": "import now from 'ms'\nimport then from 'old'\nimport odd from 'odd'\n",
            "kt/settings.gradle.kts": 'include(":app", ":core:data-test")',
            "kt/gradle/libs.versions.toml": CATALOG,
            "kt/app/build.gradle.kts": BUILD,
            "kt/core/data-test/build.gradle.kts": "",
        }
    )


def test_gradles_bundles_project_accessors_and_rich_versions_are_read(aliased):
    query = "SELECT name, range, scope, local_package FROM declared_dependencies WHERE ecosystem = 'maven' ORDER BY ALL"
    assert aliased.rows(query) == [
        (":core:data-test", None, "dev", "kt/core/data-test"),
        ("k:io", "[3, 4[", "runtime", None),
        ("k:net", "2", "runtime", None),
        ("l:log", "1", "runtime", None),
        ("p:pinned", "0.9", "runtime", None),
        ("s:plain", "1", "runtime", None),
        ("s:strict", "7.0", "runtime", None),
    ]


@pytest.mark.parametrize(
    ("line", "scope"),
    [
        ("kspTest(libs.a)", "dev"),
        ("kspCommonMainMetadata(libs.a)", "build"),
        ("lintChecks(libs.a)", "build"),
        ("coreLibraryDesugaring libs.a", "build"),
        ('"api"(libs.a)', "runtime"),
        ('add("kspJvm", libs.a)', "build"),
        ("implementation(\n    libs.a,\n)", "runtime"),
    ],
)
def test_gradles_other_configurations_and_spellings_are_read(line, scope):
    others = 'alias(libs.plugins.b)\nkspVersion libs.versions.ksp\nlistOf("api", "core:data")'
    [found] = read("build.gradle.kts", f"dependencies {{\n{line}\n}}\n{others}").dependencies
    assert (found.name, found.scope, found.line) == ("libs.a", scope, 2)


def test_each_alias_of_a_package_has_its_own_version_and_imports(aliased):
    query = "SELECT name, alias, locked, local_package FROM declared_dependencies WHERE ecosystem = 'npm' ORDER BY ALL"
    assert aliased.rows(query) == [
        ("@x/b", "bee", None, "b"),
        ("is-odd", "odd", "3.0.1", None),
        ("ms", "idle", "0.7.3", None),
        ("ms", "old", "1.1.0", None),
        ("ms", None, "2.0.0", None),
    ]
    query = "SELECT subject, range, status FROM dependency WHERE target IN ('ms', 'is-odd') ORDER BY ALL"
    assert aliased.rows(query) == [
        *(("a.js", wanted, "used") for wanted in ("2.0.0", "^1", "^3")),
        ("package.json", "2.0.0", "used"),
        ("package.json", "^0.7", "unused"),
        ("package.json", "^1", "used"),
        ("package.json", "^3", "used"),
    ]
