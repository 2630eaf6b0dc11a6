"""A bare stack trace leads to the function that failed."""

import pytest

FILES = {
    "shop/core.py": 'def total(x):\n    """Adds tax."""\n    return x * 2\n',
    "shop/bill.py": "from shop.core import total\n\n\ndef bill():\n    return total(1)\n",
    "web/core.js": "export function price(x) {\n  return x.cents\n}\n",
    "web/bill.js": "import { price } from '../web/core.js'\nexport function charge() {\n  return price()\n}\n",
    "pay/core.go": "package pay\n\nfunc Split(n int) int {\n\treturn 1 / n\n}\n",
    "src/Cart.java": "class Cart {\n  int size() {\n    return items.size();\n  }\n}\n",
}
PYTHON = """Traceback (most recent call last):
  File "/srv/shop/bill.py", line 5, in bill
    return total(1)
  File "/srv/shop/core.py", line 3, in total
    return x * 2
  File "/usr/lib/python3.11/fractions.py", line 356, in forward
    return fallback(a, b)
TypeError: unsupported operand"""


def exact(project, query):
    return [row["id"] for row in project.results("search", query, "--explain") if "exact_name" in row["signals"]]


@pytest.mark.parametrize(
    ("trace", "expected"),
    [
        (PYTHON, "shop/core.py::total"),
        (
            "TypeError: no x\n    at price (/app/web/core.js:2:12)\n    at charge (/app/web/bill.js:3:10)",
            "web/core.js::price",
        ),
        (
            "panic: divide\n\ngoroutine 1 [running]:\nshop/pay.Split(0x0)\n\t/src/pay/core.go:4 +0x1d",
            "pay/core.go::Split",
        ),
        ("java.lang.NullPointerException\n\tat Cart.size(Cart.java:3)", "src/Cart.java::Cart.size"),
    ],
)
def test_the_innermost_frame_of_the_project_comes_first(project, commit_and_index, trace, expected):
    commit_and_index(project, FILES)
    assert project.results("search", trace)[0]["id"] == expected
    assert exact(project, trace) == [expected]
    assert project.results("search", trace, "--all")[0]["id"] == expected


def test_a_frame_from_another_version_or_a_report_with_words_gets_no_such_place(project, commit_and_index):
    commit_and_index(project, FILES)
    assert exact(project, PYTHON.replace("in total", "in subtotal")) == []
    assert exact(project, f"Bills are doubled\n{PYTHON}") == []
