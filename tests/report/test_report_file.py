"""Writing the HTML report, and its links to a forge. `tests/system/report/` opens it in a browser."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.report.forge import forge_of


def test_a_missing_folder_is_made(service, tmp_path):
    (written,) = service.results("report", "--out", file := tmp_path / "new" / "deeper" / "r.html")
    assert file.stat().st_size == written["bytes"]


@pytest.mark.parametrize(("name", "said"), [(".", "is a folder"), ("file/r.html", "cannot be written")])
def test_a_file_that_cannot_be_written_is_bad_input(service, tmp_path, name, said):
    (tmp_path / "file").write_text("kept")
    outcome = service.run("report", "--out", tmp_path / name)
    assert (outcome.status, said in outcome.err, (tmp_path / "file").read_text()) == (2, True, "kept")


@pytest.mark.parametrize(
    ("remote", "file"),
    [
        ("git@github.com:acme/shop.git", "https://github.com/acme/shop/blob/C/{path}"),
        ("ssh://git@gitlab.example.com:2222/a/b/shop", "https://gitlab.example.com/a/b/shop/-/blob/C/{path}"),
        ("https://git.example.com:8443/acme/shop.git/", "https://git.example.com:8443/acme/shop/blob/C/{path}"),
        ("git@github.com:1234/shop", "https://github.com/1234/shop/blob/C/{path}"),
        ("https://bitbucket.org/acme/shop", "https://bitbucket.org/acme/shop/src/C/{path}"),
        ("https://codeberg.org/acme/shop", "https://codeberg.org/acme/shop/src/commit/C/{path}"),
        ("/srv/git/shop.git", None),
        ("../shop.git", None),
        ("javascript://example.com/%0aalert(1)", None),
    ],
)
def test_a_remote_gives_its_forges_address(remote, file):
    forge = forge_of(remote, "C")
    assert (forge and forge.file) == file


@given(st.sampled_from(["", "git@", "https://", "ssh://a:b@"]), st.text('ab.:/@"<{}?#\\ ', max_size=20))
def test_a_link_is_always_a_plain_web_address(start, rest):
    if forge := forge_of(f"{start}example.com:{rest}", "C"):
        assert forge.commit.startswith("https://")
        assert not set(forge.commit.removesuffix("{commit}")) & set('"<{}?#\\ @')
