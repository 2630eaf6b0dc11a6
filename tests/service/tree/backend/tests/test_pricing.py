import pytest

from shop.pricing import apply_discount, order_total, shipping_cost


def test_total_includes_tax():
    assert order_total([1000, 500]) == 1800


def test_discount_never_goes_below_zero():
    assert apply_discount(1000, 150) == 0


def test_members_ship_free_in_france():
    assert shipping_cost("FR", 100, express=False, member=True) == 0


@pytest.mark.skip(reason="no rates for islands yet")
def test_islands_cost_more():
    assert shipping_cost("IM", 100, express=False, member=False) > 700
