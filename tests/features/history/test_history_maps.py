PRICING = "backend/shop/pricing.py"


def rows(service, name, *target):
    return service.results("map", name, *target, "--limit", 1000)


def commit_named(service, subject):
    return service.git("log", "--format=%H", f"--grep=^{subject}")


def test_ownership_doubts_a_declared_owner_who_never_touched_the_code(service):
    files = {row["subject"]: row for row in rows(service, "ownership") if row["kind"] == "file"}
    worker, pricing = files["worker/main.go"], files[PRICING]
    assert (worker["declared"], worker["experts"][0]["name"]) == (["four@example.com"], "Author Three")
    assert [defeater["kind"] for defeater in worker["defeaters"]] == ["contradiction"]
    assert (pricing["declared"], pricing["bus_factor"], pricing["defeaters"]) == (["one@example.com"], 1, [])


def test_owners_answers_for_a_folder_and_for_a_definition(service):
    (web,) = service.results("owners", "web/src/")
    assert (web["subject"], web["declared"]) == ("web/src", ["two@example.com"])
    assert web["experts"][0]["email"] == "two@example.com"
    text = service.run("owners", "add_tax").out
    assert text.startswith(f"{PRICING}\nDeclared: one@example.com\nBus factor: 1\n")
    assert service.run("owners", "no/such/file.py").status == 2


def test_cochange_pairs_a_file_with_its_test_and_not_with_a_stranger(service):
    others = service.column(f"SELECT other_path FROM cochange WHERE path = '{PRICING}'")
    assert "backend/tests/test_pricing.py" in others
    assert "worker/main.go" not in others


def test_evolution_follows_the_rename_and_ranks_only_source_as_hotspots(service):
    found = {row["subject"]: row for row in rows(service, "evolution") if row["kind"] == "file"}
    wanted = {"hotspot": 1, "first_on": "2023-01-09", "former_paths": ["backend/shop/prices.py"], "fixes": 1}
    assert found[PRICING].items() >= (wanted | {"first_release": "v1.0.0", "last_release": None}).items()
    assert found["CHANGELOG.md"]["hotspot"] is None


def test_rationale_quotes_each_kind_of_record_beside_its_code(service):
    found = {
        (row["kind"], row["subject"].removeprefix(PRICING), row["status"]): row
        for row in rows(service, "rationale", PRICING)
    }
    assert found["decision", "::order_total", "accepted"]["quote"].endswith("floats cannot hold a tenth exactly.")
    assert found["decision", "::order_total", "superseded"]["superseded_by"] == "0002-prices-in-cents.md"
    assert found["comment", "::add_tax", None]["quote"] == "We round down because the tax office does."
    assert found["changelog", "::apply_discount", None]["title"] == "1.0.0"
    assert found["pull_request", "", None]["title"].endswith("(#8)")
    revert = found["revert", "", None]
    assert revert["quote"] == "Invoices no longer matched the tax office's figures."
    assert revert["evidence"][1]["ref"] == commit_named(service, "Round tax up")
    assert not any("Rename prices" in str(row) or "TODO" in row["quote"] for row in found.values())


def test_planning_joins_todos_roadmaps_and_issues(service):
    found = {(row["kind"], row["subject"], row["state"]): row for row in rows(service, "project_planning")}
    assert found["todo", f"{PRICING}::shipping_cost", "open"]["number"] == 12
    assert found["task", f"{PRICING}::shipping_cost", "open"]["milestone"] == "1.1"
    assert found["issue", "#12", "open"]["paths"] == [PRICING]
    assert PRICING in found["issue", "#7", "closed"]["paths"]
    assert not any(row["title"] == "The tests pass" for row in found.values())


def test_coordination_shows_where_branches_overlap(service):
    found = {row["subject"]: row for row in rows(service, "agent_coordination")}
    assert (found[PRICING]["kind"], found[PRICING]["branches"]) == ("overlap", ["free-shipping", "heavy-parcels"])
    assert found["worker/shipping/shipping.go"]["kind"] == "file"
    assert found["free-shipping"]["branches"] == ["heavy-parcels"]
    assert found["backend/AGENTS.md"]["paths"] == ["backend"]
    assert "main" not in found


def test_risk_puts_the_fixed_and_complex_file_first_and_leaves_out_tests(service):
    first, *rest = rows(service, "risk")
    assert first["subject"] == PRICING
    assert {"churn", "fixes", "untested", "suspicion"} <= {cause["name"] for cause in first["causes"]}
    assert abs(sum(cause["share"] for cause in first["causes"]) - 1) < 0.01
    others = {row["subject"]: row for row in rest}
    assert not others["backend/shop/export.py"]["suspicion"]
    assert "backend/tests/test_pricing.py" not in others


def test_history_of_a_function_has_its_pull_request_release_and_changelog_line(service):
    fix, rename, first = service.results("history", "apply_discount")
    assert (fix["commit"], fix["pull_request"], fix["release"]) == (commit_named(service, "Fix negative"), 8, "v1.0.0")
    assert [line[:30] for line in fix["changelog"]] == ["- `apply_discount` never retur"]
    assert (rename["change"], rename["moved_from"]) == ("moved", "backend/shop/prices.py")
    assert (first["change"], first["message"]) == ("introduced", "Start the shop")


def test_a_limit_keeps_the_commit_that_introduced_it(service):
    reply = service.json("history", PRICING, "--limit", 2)
    assert [row["change"] for row in reply["results"]] == ["changed", "introduced"]
    assert reply["truncated"]


def test_history_of_a_line_leaves_out_the_rest_of_its_function(service):
    messages = [row["message"] for row in service.results("history", f"{PRICING}:8")]
    assert messages == ["Rename prices to pricing", "Start the shop"]
