"""The connection to the database."""

from sqlalchemy import create_engine
from sqlalchemy.orm import Session
from sqlalchemy.pool import StaticPool

from shop import settings
from shop.models import Base

engine = create_engine(settings.DATABASE_URL, poolclass=StaticPool, connect_args={"check_same_thread": False})
Base.metadata.create_all(engine)


def get_session():
    with Session(engine) as session:
        yield session
