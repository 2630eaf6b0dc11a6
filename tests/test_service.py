from tests.service_repository import SERVICE


def test_the_history_ends_in_the_tree_and_follows_a_rename(service):
    assert service.git("status", "--porcelain") == ""
    pricing = "backend/shop/pricing.py"
    assert (service.root / pricing).read_bytes() == (SERVICE / "tree" / pricing).read_bytes()
    subjects = service.git("log", "--follow", "--format=%s", pricing).splitlines()
    assert subjects[-3:] == [
        "Fix negative totals from large discounts (#8)",
        "Rename prices to pricing",
        "Start the shop",
    ]
    assert "def quote(" in service.git("show", f"v1.0.0:{pricing}")
    assert service.git("diff", "--name-only", "main...free-shipping") == pricing


def test_all_three_languages_are_indexed(service):
    functions = service.column("SELECT DISTINCT language FROM entities WHERE kind = 'function'")
    assert {"python", "typescript", "go"} <= set(functions)
