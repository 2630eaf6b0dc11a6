import pytest

from librarian.languages.engine import extract

PRICING = "backend/shop/pricing.py"
BODY = "".join(f"    total_{n} = compute_the_next_part(values, {n})\n" for n in range(6))


def rows(project, *target):
    return {row["subject"]: row for row in project.results("map", "quality", *target, "--limit", "1000")}


def test_debt_is_named_and_a_clean_function_has_no_row(service):
    found = rows(service, "backend")
    shipping = found[f"{PRICING}::shipping_cost"]
    assert {"complex", "findings"} <= set(shipping["issues"])
    assert (shipping["complexity"], shipping["nesting"], shipping["findings"]) == (11, 3, ["ruff C901"])
    assert found[f"{PRICING}::_legacy_rounding"]["issues"] == ["no known caller"]
    assert f"{PRICING}::add_tax" not in found
    assert found["backend/shop/export.py"]["findings"] == ["ruff F401", "ruff SIM105"]


def test_a_files_score_weighs_its_functions_by_their_lines(service):
    assert rows(service, PRICING)[PRICING]["score"] == round(9 / 31, 3)


def test_copies_unused_functions_and_the_age_of_a_todo(project):
    project.commit({"old.py": f"def first(values):\n{BODY}"}, date="2020-01-01T00:00:00Z")
    waiting = f"def first(values):\n    # TODO: use the new rates\n    pass\ndef second(values):\n{BODY}"
    added = project.commit({"old.py": waiting}, date="2021-01-01T00:00:00Z")
    project.commit({"old.py": None, "a.py": waiting}, date="2021-06-01T00:00:00Z")
    other = f'def copy(values):\n    """Other words."""\n{BODY}def near(values):\n{BODY.replace("5", "7")}'
    private = "def _passed(): ...\ndef _by_name(): ...\n@hook\ndef _hooked(): ...\ndef _unused(): ...\n"
    files = {"a.py": f"{waiting}X = 1\n", "b.py": other, "c.py": f"{private}run(_passed, '_by_name')\n"}
    files["e.py"] = "class Printer:\n" + "".join(f"    def _print_{name}(self): ...\n" for name in "abc")
    files["d.ts"] = "configure({ auth: () => token() });\n"
    project.commit(files, date="2023-01-01T00:00:00Z")
    project.refresh()
    found = {subject: row for subject, row in rows(project).items() if "::" in subject}
    assert {subject: row["issues"] for subject, row in found.items()} == {
        "a.py::first": ["old TODO"],
        "a.py::second": ["copied"],
        "b.py::copy": ["copied"],
        "c.py::_unused": ["no known caller"],
    }
    assert found["b.py::copy"]["copied_in"] == ["a.py::second"]
    assert (found["a.py::first"]["todo_days"], found["a.py::first"]["evidence"][1]["ref"]) == (730, added)


@pytest.mark.parametrize(
    ("language", "text", "nesting"),
    [
        ("python", "def f():\n  for a in b:\n    if (a and\n        b):\n      g()\n    elif c:\n      g()\n", 2),
        ("typescript", "function f() {\n if (a) {\n  g()\n } else if (b) {\n  g()\n } else if (c) {\n  g()\n }\n}", 1),
        ("go", "package p\nfunc f() {\n\tif a {\n\t\tfor {\n\t\t\tg()\n\t\t}\n\t}\n\tif b {\n\t\tg()\n\t}\n}", 2),
    ],
)
def test_else_if_and_long_conditions_do_not_nest(language, text, nesting):
    assert extract(language, text).definitions[0].nesting == nesting
