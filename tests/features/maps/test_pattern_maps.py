"""The maps that rest on patterns, on the service."""

API, ORDERS = "backend/shop/api.py", "backend/shop/orders.py"


def rows(service, name, key):
    return {row[key]: row for row in service.results("map", name, "--limit", 500)}


def test_api_links_a_handler_to_its_clients_in_every_language(service):
    api = rows(service, "api", "name")
    route = api["GET /orders/{order_id}"]
    assert route["subject"] == f"{API}::read_order"
    assert route["clients"][:2] == ["web/src/client.ts::readOrder", "worker/shipping/shipping.go::Ship"]
    assert "web/src/client.ts::readOrder" not in api["DELETE /orders/{order_id}"]["clients"]
    assert "order_total" in api and "_legacy_rounding" not in api
    shared = service.rows("SELECT subject, clients FROM api WHERE kind = 'shared type'")
    assert shared == [(f"{API}::OrderOut", ["web/src/client.ts::OrderOut"])]


def test_data_model_has_tables_and_not_request_bodies(service):
    tables = rows(service, "data_model", "name")
    assert tables["orders"]["columns"] == ["id", "customer_id", "total_cents", "state"]
    assert tables["orders"]["foreign_keys"] == ["customer_id -> customers"]
    assert tables["orders"]["writers"] == [f"{ORDERS}::cancel_order", f"{ORDERS}::place_order"]
    assert tables["orders"]["readers"] == [
        f"{ORDERS}::{one}" for one in ("customer_emails", "find_order", "place_order")
    ]
    assert (tables["customers"]["readers"], tables["customers"]["writers"]) == ([f"{ORDERS}::customer_emails"], [])
    assert not {"Base", "OrderIn"} & {row["subject"].rpartition("::")[2] for row in tables.values()}


def test_configuration_doubts_a_documented_setting_that_nothing_reads(service):
    settings = rows(service, "configuration", "subject")
    tax = settings["SHOP_TAX_PERCENT"]
    assert (tax["fallback"], tax["defined"], tax["read"]) == ("20", [".env.example:2"], ["backend/shop/settings.py:6"])
    assert ("docs/settings.md:6" in tax["documented"], tax["defeaters"]) == (True, [])
    assert [one["kind"] for one in settings["SHOP_CACHE_SECONDS"]["defeaters"]] == ["contradiction"]
    assert "TAX_PERCENT" not in settings


def test_contract_gives_what_a_function_refuses_and_not_its_other_branches(service):
    contracts = rows(service, "contract", "subject")
    discount = contracts["backend/shop/pricing.py::apply_discount"]
    assert (discount["refuses"], discount["raises"]) == (["percent < 0"], ["ValueError"])
    assert "backend/tests/test_pricing.py::test_discount_never_goes_below_zero" in discount["tests"]
    assert "backend/shop/pricing.py::shipping_cost" not in contracts


def test_security_leads_from_an_unguarded_route_to_a_shell(service):
    security = rows(service, "security", "what")
    (shell,) = (row for what, row in security.items() if what.startswith("shell: "))
    assert (shell["subject"], shell["reached_from"]) == ("backend/shop/export.py::archive", ["POST /exports"])
    assert security["DELETE /orders/{order_id}"]["guards"] == ["require_staff"]
    assert security["POST /orders"]["guards"] == []  # It depends on a session, which guards nothing.
    assert {"advisory", "finding"} <= {row["kind"] for row in security.values()}


def test_runtime_behavior_joins_traces_to_routes(service):
    running = rows(service, "runtime_behavior", "name")
    create = running["POST /orders"]
    assert (create["effects"], create["requests"], create["calls"]) == (["database write"], 3, ["place order"])
    assert running["POST /exports"]["requests"] is None  # Unknown, which is not 0.
    assert running["worker/main.go"]["effects"] == ["network"]


def test_observability_names_what_fails_in_silence(service):
    found = service.rows("SELECT kind, subject FROM observability")
    assert ("silent handler", "backend/shop/export.py::archive") in found
    assert ("silent entry point", f"{API}::create_export") in found
    assert ("log", f"{ORDERS}::place_order") in found
    assert ("silent entry point", f"{API}::create_order") not in found
    assert ("silent handler", "worker/shipping/shipping.go::Ship") not in found  # It returns its error.


def test_data_flow_gives_the_calls_from_a_request_to_its_sinks(service):
    found = service.rows("SELECT what, sink, via FROM data_flow WHERE source = 'request'")
    assert found.count(("POST /exports", "danger: shell", ["backend/shop/export.py::archive"])) == 1
    assert ("POST /orders", "database write", [f"{ORDERS}::place_order"]) in found
    assert [sink for what, sink, _ in found if what == "GET /orders/{order_id}"] == ["database read"]
