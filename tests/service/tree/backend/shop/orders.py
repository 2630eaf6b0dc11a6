"""Creating, finding and cancelling orders."""

import logging

from sqlalchemy.orm import Session

from shop.models import Customer, Order
from shop.pricing import order_total

logger = logging.getLogger(__name__)


def place_order(session: Session, customer_id: int, prices: list[int], discount: int = 0) -> Order:
    """Stores a new order."""
    if not prices:
        raise ValueError("an order needs at least one item")
    order = Order(customer_id=customer_id, total_cents=order_total(prices, discount))
    session.add(order)
    session.commit()
    logger.info("placed order %s", order.id)
    return order


def find_order(session: Session, order_id: int) -> Order | None:
    return session.get(Order, order_id)


def cancel_order(session: Session, order: Order) -> None:
    order.state = "cancelled"
    session.commit()


def customer_emails(session: Session, orders: list[Order]) -> list[str]:
    emails = []
    for order in orders:
        customer = session.get(Customer, order.customer_id)
        emails.append(customer.email)
    return emails
