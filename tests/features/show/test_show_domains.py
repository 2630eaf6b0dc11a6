def test_show_answers_for_all_twelve_domains(service):
    [shown] = service.results("show", "apply_discount")
    domains = shown["domains"]
    assert " ".join(domains) == (
        "identity semantics structure relationships history ownership risk testing security rationale tribal quality"
    )
    assert domains["semantics"][0]["quote"] == "Takes a percentage off."
    assert domains["history"][0]["former_paths"] == ["backend/shop/prices.py"]
    assert domains["ownership"][0]["declared"] == ["one@example.com"]
    assert domains["testing"][0]["status"] == "partly run"
    assert "free orders" in domains["rationale"][0]["quote"]
    assert domains["tribal"] == []  # The file's TODO is in another function.


def test_a_domain_with_no_facts_says_so(service):
    lines = service.run("show", "apply_discount").out.splitlines()
    assert "tribal         nothing known" in lines
    assert any(
        line.startswith("ownership      its file: declared one@example.com; experts Author One") for line in lines
    )
