import pytest
from fastapi.testclient import TestClient

from shop.api import app

client = TestClient(app)


class TestOrders:
    def test_an_order_can_be_read_back(self):
        created = client.post("/orders", json={"customer_id": 1, "prices": [1000]}).json()
        assert client.get(f"/orders/{created['id']}").json()["total_cents"] == 1200

    @pytest.mark.parametrize("role", ["", "guest"])
    def test_only_staff_cancel(self, role):
        assert client.delete("/orders/1", headers={"x-role": role}).status_code == 403
