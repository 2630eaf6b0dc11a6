"""Documents as passages, and fetching them."""

import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from librarian.analysis.library import formats
from librarian.analysis.library.formats import Unreadable
from librarian.analysis.library.passages import LONGEST, passages

PAGE = "<html><title>T</title><nav>Home</nav><h2>Caching<a>¶</a></h2><p>Keep it &lt; 5 min.<script>x()</script></html>"


def pdf(*pages):
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for text in pages:
        drawn = f"BT /F 12 Tf 72 700 Td ({text}) Tj ET"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources{font}/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(drawn)}>>\nstream\n{drawn}\nendstream")
    body, places = "%PDF-1.4\n", ""
    for number, each in enumerate(objects, 1):
        places += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    size = len(objects) + 1
    index = f"xref\n0 {size}\n0000000000 65535 f \n{places}trailer\n<</Size {size}/Root 1 0 R>>"
    return f"{body}{index}\nstartxref\n{len(body)}\n%%EOF".encode()


def epub(**chapters):
    items = "".join(f'<item id="{name}" href="text/{name}%20.xhtml"/>' for name in sorted(chapters))
    spine = "".join(f'<itemref idref="{name}"/>' for name in chapters)
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("META-INF/container.xml", '<container><rootfile full-path="b/p.opf"/></container>')
        book.writestr("b/p.opf", f'<package xmlns="http://www.idpf.org/2007/opf">{items}{spine}</package>')
        for name, text in chapters.items():
            book.writestr(f"b/text/{name} .xhtml", text)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("a.txt", "One\r\nline.\r\n\r\nTwo.".encode("utf-16"), [("One line. Two.", "", None, 1)]),
        ("a.md", b"Intro\n\n## *Rules*\n\n- Be kind\n", [("Intro", "", None, 1), ("Be kind", "Rules", None, 5)]),
        ("page", PAGE.encode(), [("Keep it < 5 min.", "Caching", None, None)]),
        ("a.bin", pdf("First page", "Second page"), [("First page", "", 1, None), ("Second page", "", 2, None)]),
        (
            "a.epub",
            epub(z=PAGE, a="<p>End"),
            [("Keep it < 5 min.", "Caching", None, None), ("End", "a .xhtml", None, None)],
        ),
        ("a.md", b"Use https://me:hunter2secret@example.com", [("Use https://me:REDACTED@example.com", "", None, 1)]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_format_gives_its_text_with_page_or_section(name, data, expected):
    assert [each[:4] for each in passages(data, name)] == expected


@pytest.mark.parametrize(
    ("data", "cause"),
    [(pdf("Text")[:200], "damaged"), (pdf(""), "no text"), (epub(a="x")[:90], "EPUB"), (b"\x89PNG\0", "not text")],
    ids=["cut PDF", "scan", "cut EPUB", "picture"],
)
def test_what_cannot_be_read_says_why(data, cause):
    with pytest.raises(Unreadable, match=cause):
        passages(data, "a")


def test_an_epub_that_unpacks_beyond_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(formats, "MOST_BYTES", 10_000)
    with pytest.raises(Unreadable, match="unpacks"):
        passages(epub(a="word " * 4000), "a.epub")


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["word ", "End. ", "\n\n", "句。", "x" * 900]), min_size=1, max_size=200))
def test_passages_are_short_and_lose_no_text(parts):
    text = "Start " + "".join(parts)
    found = [each.text for each in passages(text.encode(), "a.txt")]
    assert max(map(len, found)) <= LONGEST
    assert "".join("".join(found).split()) == "".join(text.split())
