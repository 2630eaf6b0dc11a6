"""What an order costs. All amounts are in cents."""

from shop import settings


def apply_discount(cents: int, percent: int) -> int:
    """Takes a percentage off."""
    if percent < 0:
        raise ValueError("a discount cannot be negative")
    return max(0, cents - cents * percent // 100)


def add_tax(cents: int) -> int:
    # We round down because the tax office does.
    return cents + cents * settings.TAX_PERCENT // 100


def order_total(prices: list[int], discount: int = 0) -> int:
    """The sum of the prices, after discount and tax."""
    return add_tax(apply_discount(sum(prices), discount))


def shipping_cost(country: str, grams: int, express: bool, member: bool) -> int:
    # TODO: read the rates from the carrier (#12)
    cost = 0
    if country == "GB":
        if grams > 2000:
            if express and not member:
                cost = 1500
            elif express:
                cost = 1000
            else:
                cost = 600
        elif not member:
            cost = 300
    elif country == "FR" or country == "DE":
        cost = 2000 if express else 900
    else:
        while grams > 0:
            cost += 700
            grams -= 500
    return cost


def _legacy_rounding(cents: int) -> int:
    return cents - cents % 5
