"""SQLAlchemy, SQLModel and Alembic."""
