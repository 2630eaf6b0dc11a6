"""TypeORM."""
