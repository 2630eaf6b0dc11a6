def rows(service, kind):
    return [row for row in service.results("map", "performance", "--limit", "1000") if row["kind"] == kind]


def test_the_hottest_profiled_function_comes_first(service):
    first = service.results("map", "performance")[0]
    assert (first["subject"], first["kind"], first["self_share"]) == (
        "backend/shop/pricing.py::shipping_cost",
        "profiled",
        0.733,
    )
    assert "90 samples" in first["defeaters"][0]["description"]
    assert all("pricing.py::" in row["subject"] for row in rows(service, "profiled"))


def test_spans_are_timed_by_name_and_placed_in_their_code(service):
    traced = {row["what"]: row for row in rows(service, "traced")}
    assert (traced["POST /orders"]["calls"], traced["POST /orders"]["median_ms"]) == (3, 28.4)
    assert traced["GET /orders/{order_id}"]["subject"] == "backend/shop/api.py::read_order"
    assert traced["place order"]["subject"] == "backend/shop/orders.py::place_order"


def test_io_in_a_loop_is_only_a_suspect(service):
    suspects = {row["subject"]: row["confidence"]["kind"] for row in rows(service, "suspect")}
    assert (
        suspects["backend/shop/orders.py::customer_emails"] == suspects["worker/shipping/shipping.go::Ship"] == "absent"
    )
    assert not {"backend/shop/orders.py::find_order", "worker/main.go::main"} & suspects.keys()
    assert [row["subject"] for row in rows(service, "benchmark")] == [
        "worker/shipping/shipping_test.go::BenchmarkBackoff"
    ]
