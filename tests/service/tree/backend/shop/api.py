"""The HTTP API."""

from fastapi import Depends, FastAPI, Header, HTTPException
from pydantic import BaseModel
from sqlalchemy.orm import Session

from shop import export, orders, settings
from shop.database import get_session

app = FastAPI()


class OrderIn(BaseModel):
    customer_id: int
    prices: list[int]
    discount: int = 0


class OrderOut(BaseModel):
    id: int
    total_cents: int
    state: str


def require_staff(x_role: str = Header(default="")) -> None:
    if x_role != settings.STAFF_ROLE:
        raise HTTPException(status_code=403)


@app.post("/orders", response_model=OrderOut)
def create_order(body: OrderIn, session: Session = Depends(get_session)):
    return orders.place_order(session, body.customer_id, body.prices, body.discount)


@app.get("/orders/{order_id}", response_model=OrderOut)
def read_order(order_id: int, session: Session = Depends(get_session)):
    order = orders.find_order(session, order_id)
    if order is None:
        raise HTTPException(status_code=404)
    return order


@app.delete("/orders/{order_id}", dependencies=[Depends(require_staff)])
def delete_order(order_id: int, session: Session = Depends(get_session)):
    orders.cancel_order(session, orders.find_order(session, order_id))


@app.post("/exports")
def create_export(folder: str):
    export.archive(folder)
