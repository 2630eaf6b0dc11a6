"""SQL steps that are rewritten by file, and the steps that an edit does not reach through them."""

from librarian.engine import graph
from librarian.engine.refresh import refresh

CART = "from prices import total\n\ndef add(): pass\n\ndef checkout():\n{}    return total()\n\ndef pay(): total()\n"
FILES = {
    "cart.py": CART.format(""),
    "prices.py": "def total():\n    return 1\n\ndef tax():\n    return 2\n",
    "a::b.js": "export function odd() {}\nodd()\n",
    "page.js": "import { odd } from './a::b.js'\nodd()\n",
}
LINKS = "SELECT source, target, names FROM file_links ORDER BY ALL"


def test_an_edit_reruns_only_what_it_bears_on_and_leaves_each_table_as_its_whole_query(project, commit_and_index):
    def run_after(cart):
        project.write({"cart.py": cart})
        return set(refresh(project.repository, lambda _: None).seconds)

    commit_and_index(project, FILES)
    spared = {"core_entities", "architecture", "component_summaries", "mention_targets", "dependency"}

    ran = run_after(CART.format("    add()\n"))
    assert "call_edges" in ran
    assert not ran & spared
    assert project.rows(LINKS) == [("cart.py", "prices.py", 1), ("page.js", "a::b.js", 1)]

    assert run_after(CART.format("    tax()\n").replace("import total", "import tax, total")) >= {"core_entities"}
    assert project.rows(LINKS) == [("cart.py", "prices.py", 2), ("page.js", "a::b.js", 1)]
    for step in graph.steps().values():
        if "-- per_file:" in step.sql:
            assert project.rows(f"FROM {step.name} ORDER BY ALL") == project.rows(f"FROM (\n{step.sql}\n) ORDER BY ALL")
