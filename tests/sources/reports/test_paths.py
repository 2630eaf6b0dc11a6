import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.sources.reports.paths import PathMatcher

TREE = [
    "setup.py",
    "docs/setup.py",
    "src/shop/app.py",
    "src/shop/wrappers.py",
    "src/shop/json/__init__.py",
    "a/src/index.ts",
    "a/src/only_a.ts",
    "b/src/index.ts",
    "worker/main.go",
]


@pytest.mark.parametrize(
    ("written", "path"),
    [
        ("/ci/job/src/shop/app.py", "src/shop/app.py"),
        (r"D:\a\job\src\shop\app.py", "src/shop/app.py"),
        ("file:///C:/job/src/shop/app.py", "src/shop/app.py"),
        ("./shop/app.py", "src/shop/app.py"),
        ("/ci/job/setup.py", "setup.py"),
        ("/here/docs/setup.py", "docs/setup.py"),
        ("example.com/module/main.go", "worker/main.go"),
        ("/env/lib/python3.12/site-packages/shop/app.py", "src/shop/app.py"),
        ("/env/lib/python3.12/site-packages/other/wrappers.py", None),
        ("/usr/lib/python3.12/json/__init__.py", None),
        ("/here/deleted/app.py", None),
        ("src/index.ts", None),
    ],
)
def test_a_path_matches_by_its_longest_unique_suffix(written, path):
    assert PathMatcher(TREE, "/here").match([written]) == {written: path}


def test_a_tie_is_broken_by_the_reports_other_paths_its_folder_or_its_roots():
    tie = "src/index.ts"
    assert PathMatcher(TREE, "/here").match([tie, "src/only_a.ts"])[tie] == "a/src/index.ts"
    assert PathMatcher(TREE, "/here", "b/coverage").match([tie])[tie] == "b/src/index.ts"
    assert PathMatcher(TREE, "/here").match([tie], ["/ci/b"])[tie] == "b/src/index.ts"


def test_a_deleted_file_does_not_match_another_of_its_name():
    assert (
        PathMatcher(TREE, "/here").match(["/ci/src/shop/app.py", "/ci/old/wrappers.py"])["/ci/old/wrappers.py"] is None
    )


@given(st.sets(st.lists(st.sampled_from("abc"), min_size=1, max_size=4).map("/".join), min_size=1))
def test_every_file_of_a_checkout_elsewhere_matches_itself(paths):
    assert PathMatcher(paths, "/here").match(f"/ci/{path}" for path in paths) == {f"/ci/{path}": path for path in paths}
