import pytest

from librarian.features.maps.package_uses import Declared, Imported, match


@pytest.fixture(scope="module")
def untidy(indexed_project):
    return indexed_project(
        {
            "pyproject.toml": '[project]\nname = "app"\ndependencies = ["PyYAML>=6", "redis", "psycopg"]\n',
            "uv.lock": '[[package]]\nname = "pyyaml"\nversion = "6.0.2"\n',
            "README.md": "We once used redis.\n",
            "app/__init__.py": "",
            "app/a.py": "import json\nimport yaml\nimport requests\nfrom app import b\nURL = 'postgresql+psycopg://'\n",
            "app/b.py": "from app.c import work\n",
            "app/c.py": "import app.a\nfrom app.leaf import leaf\ndef work(): leaf()\n",
            "app/leaf.py": "def leaf(): ...\n",
            "app/cli.py": "from app.leaf import leaf\n",
        }
    )


def test_undeclared_and_unused_packages_come_first(untidy):
    rows = [row for row in untidy.results("map", "dependency") if row["kind"] == "package"]
    assert [(row["target"], row["status"], row["range"], row["locked"]) for row in rows] == [
        ("requests", "undeclared", None, None),
        ("redis", "unused", None, None),
        ("PyYAML", "used", ">=6", "6.0.2"),
        ("psycopg", "named", None, None),
    ]
    assert [(each["path"], each["line"]) for each in rows[0]["evidence"]] == [("app/a.py", 3)]


def test_a_cycle_has_only_the_edges_that_close_it(untidy):
    assert untidy.rows("SELECT subject, target, cycle_files FROM dependency WHERE status = 'cycle' ORDER BY ALL") == [
        ("app/a.py", "app/b.py", 3),
        ("app/b.py", "app/c.py", 3),
        ("app/c.py", "app/a.py", 3),
    ]


def test_the_service_links_files_and_packages(service):
    rows = service.rows("SELECT subject, target, status FROM dependency")
    assert ("backend/shop/orders.py", "backend/shop/pricing.py", "used") in rows
    assert ("worker/main.go", "worker/shipping/shipping.go", "used") in rows
    assert ("backend/pyproject.toml", "sqlalchemy", "used") in rows
    assert ("web/package.json", "c8", "unchecked") in rows  # A tool is run, not imported.
    assert not {target for _, target, _ in rows} & {"subprocess", "node", "node:assert", "shop"}


def test_what_others_depend_on_ranks_above_them(service):
    ranks = dict(service.rows("SELECT path, rank FROM file_ranks"))
    assert ranks["backend/shop/settings.py"] < ranks["backend/shop/pricing.py"] < ranks["backend/shop/api.py"]


def test_a_file_narrows_a_map_to_its_own_rows_and_then_to_those_with_evidence_in_it(untidy):
    rows = untidy.results("map", "dependency", "app/b.py")
    assert [(row["subject"], row["target"]) for row in rows] == [("app/b.py", "app/c.py"), ("app/a.py", "app/b.py")]


@pytest.mark.parametrize(
    ("language", "ecosystem", "declared", "module", "expected"),
    [
        ("python", "pypi", "python-dotenv", "dotenv.main", ("python-dotenv", True)),
        ("python", "pypi", "google-cloud-storage", "google.cloud.storage", ("google-cloud-storage", True)),
        ("python", "pypi", "flask", "flask_login", ("flask-login", False)),
        ("python", "pypi", "flask", "PIL.Image", ("pillow", False)),
        ("python", "pypi", "flask", "cPickle", None),
        ("python", "pypi", "flask", "script_helper", None),
        ("typescript", "npm", "@types/babel__core", "@babel/core/lib", ("@types/babel__core", True)),
        ("typescript", "npm", "react", "react-dom/client", ("react-dom", False)),
        ("typescript", "npm", "react", "@/hooks", None),
        ("typescript", "npm", "react", "fs/promises", None),
        ("go", "go", "go.uber.org/zap", "go.uber.org/zap/zapcore", ("go.uber.org/zap", True)),
        ("go", "go", "go.uber.org/zap", "net/http", None),
        ("rust", "cargo", "serde-json", "serde_json::Value", ("serde-json", True)),
        ("java", "maven", "com.google.code.gson:gson", "com.google.gson", ("com.google.code.gson:gson", True)),
        ("java", "maven", "junit:junit", "org.slf4j", None),
        ("csharp", "nuget", "newtonsoft.json", "Newtonsoft.Json.Linq", ("newtonsoft.json", True)),
        ("ruby", "rubygems", "activesupport", "active_support/core_ext", ("activesupport", True)),
        ("php", "composer", "symfony/console", "Symfony\\Component\\Console\\Command", ("symfony/console", True)),
        ("cpp", "vcpkg", "fmt", "fmt/core.h", ("fmt", True)),
    ],
)
def test_an_import_is_matched_to_its_package(language, ecosystem, declared, module, expected):
    imported = Imported("a/file", 1, module, True, language, ["a", "."])
    rows = match([Declared(".", ecosystem, "manifest", declared, None)], [imported], ["script_helper"])
    assert [(row[3], row[5]) for row in rows] == ([expected] if expected else [])
