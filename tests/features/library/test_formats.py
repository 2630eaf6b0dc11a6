"""Documents as passages, and fetching them."""

import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from librarian.features.library import formats
from librarian.features.library.formats import Unreadable
from librarian.features.library.passages import LONGEST, passages

PAGE = "<html><title>T</title><nav>Home</nav><h2>Caching<a>¶</a></h2><p>Keep it &lt; 5 min.<script>x()</script></html>"


def pdf(*pages):
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for text in pages:
        shown = " 0 -20 Td ".join(f"({line}) Tj" for line in text.split("\n"))
        drawn = f"BT /F 12 Tf 72 700 Td {shown} ET"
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
        ("a.html", "<meta charset=Shift_JIS><p>図書館".encode("shift_jis"), [("図書館", "", None, None)]),
        ("a.html", b"<meta charset=iso-8859-1><p>\x93Hi\x94", [("“Hi”", "", None, None)]),
        ("a.html", b"<h1><div>Top</div></h1><header>One</header>Two", [("One Two", "Top", None, None)]),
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


def test_a_pdfs_numbered_headings_are_its_sections_and_its_table_of_contents_is_left_out():
    pages = [
        "Contents\n1.1. Tea .......... 2",
        "1.1. Tea\n1.1.1. Purpose\nIt warms. Use\n7.5 Litres of water",
        "Chapter 1\nAnd a pot.\n1.2 Cake\nIt feeds.\nAppendix A. Index\nNone.",
    ]
    assert [each[:3] for each in passages(pdf(*pages), "a.pdf")] == [
        ("Contents", "", 1),
        ("1.1. Tea 1.1.1. Purpose It warms. Use 7.5 Litres of water", "1.1. Tea, 1.1.1. Purpose", 2),
        ("Chapter 1 And a pot.", "1.1. Tea, 1.1.1. Purpose", 3),
        ("1.2 Cake It feeds.", "1.2 Cake", 3),
        ("Appendix A. Index None.", "", 3),
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "# Tea\n## 1 Use\nA\n# Cake\nB\n## 2 Use\nC\n## Icing\nD"),
        ("a.html", "<h1>Tea</h1><h2>1 Use</h2>A<h1>Cake</h1>B<h2>2 Use</h2>C<h2>Icing</h2>D"),
    ],
    ids=["Markdown", "HTML"],
)
def test_a_heading_that_recurs_is_cited_with_its_parent(name, text):
    assert [each.section for each in passages(text.encode(), name)] == ["Tea, 1 Use", "Cake", "Cake, 2 Use", "Icing"]


def test_a_label_stays_with_what_it_introduces():
    found = passages(f"{'Word ' * 130}\n\nCodes 1-9:\n\n{'Kept ' * 30}\n\nLast:".encode(), "a.txt")
    assert [(each.text[:15], each.text[-5:], each.line) for each in found] == [
        ("Word Word Word ", " Word", 1),
        ("Codes 1-9: Kept", "Last:", 3),
    ]


def test_a_pdf_that_unpacks_beyond_the_limit_is_refused(monkeypatch):
    import pypdf

    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf("word " * 4000)))
    writer.pages[0].compress_content_streams()
    writer.write(packed := io.BytesIO())
    monkeypatch.setattr(formats, "MOST_BYTES", 10_000)
    with pytest.raises(Unreadable, match="unpacks"):
        passages(packed.getvalue(), "a.pdf")


def test_an_epub_with_encrypted_chapters_is_not_taken_for_text():
    with pytest.raises(Unreadable, match="encrypted"):
        passages(epub(a=PAGE, b=bytes(range(256))), "a.epub")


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
