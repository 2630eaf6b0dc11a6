import textwrap

from hypothesis import given
from hypothesis import strategies as st

from librarian.languages.engine import extract
from librarian.text import lines_of


def outline(language, text):
    facts = extract(language, textwrap.dedent(text).lstrip("\n"))
    return facts.doc, [(d.key, d.name, d.parent, d.line, d.end_line) for d in facts.definitions]


def test_markdown_headings_span_their_sections_and_code_has_none():
    doc, headings = outline(
        "markdown",
        """
        # The `shop` service

        [![build](ci.svg)](ci)

        Sells **things** to
        [people](people.md).

        Usage
        -----
        ```sh
        # not a heading
        ```
        ## Usage
        # Other {#rest}
        """,
    )
    assert doc == "The shop service\n\nSells things to people."
    assert headings == [
        ("the-shop-service", "The shop service", None, 1, 13),
        ("usage", "Usage", "the-shop-service", 8, 12),
        ("usage#2", "Usage", "the-shop-service", 13, 13),
        ("rest", "Other", None, 14, 14),
    ]


def test_front_matter_and_html_give_a_title():
    assert outline("markdown", "---\ntitle: 'Set up'\nid: x\n---\nText.\n") == (
        "Set up\n\nText.",
        [("set-up", "Set up", None, 2, 5)],
    )
    assert outline("markdown", '<h1 align="center"><b>Shop</b></h1>\n\nText.\n')[0] == "Shop\n\nText."


def test_restructuredtext_levels_follow_the_order_of_adornments():
    doc, headings = outline(
        "restructuredtext",
        """
        .. _top:

        ======
         Shop
        ======

        .. image:: logo.png

        Uses :class:`~shop.Cart` and ``pay``::

            Not a title
            -----------

        ----

        Carts
        =====
        More
        ~~~~

        Orders
        ======
        """,
    )
    assert doc == "Shop\n\nUses shop.Cart and pay::"
    assert headings == [
        ("shop", "Shop", None, 4, 22),
        ("carts", "Carts", "shop", 16, 20),
        ("more", "More", "carts", 18, 20),
        ("orders", "Orders", "shop", 21, 22),
    ]


PIECES = ["# a", "## a", "a", "b::", "===", "---", "", "  c", "```", "> # q", "<h2>x</h2>", "title: t", "#", "[a]: b"]


@given(st.sampled_from(["markdown", "restructuredtext"]), st.lists(st.sampled_from(PIECES)).map("\n".join))
def test_headings_are_unique_and_lie_inside_their_parents(language, text):
    definitions = extract(language, text).definitions
    by_key = {one.key: one for one in definitions}
    assert len(by_key) == len(definitions)
    for one in definitions:
        assert 1 <= one.start_line <= one.line <= one.end_line <= len(lines_of(text))
        assert one.parent is None or by_key[one.parent].end_line >= one.end_line


def test_a_name_means_the_code_and_not_the_heading_named_after_it(project):
    project.commit({"cart.py": "class Cart: ...\n", "README.md": "# Cart\n## Paying\n"})
    project.refresh()
    assert [row["id"] for row in project.results("show", "Cart")] == ["cart.py::Cart"]
    assert [row["id"] for row in project.results("show", "Paying")] == ["README.md::paying"]
