"""Database tables and their uses: what the ORMs share. `finding.py` says what an ORM's own `tables.py` may define."""

import re

MIGRATION = re.compile(r"(?i)(?:^|/)(?:\w+_)?(?:migrations?|migrate|alembic|changelog)/|(?:^|/)V\d[\w.]*__")
# The signature of a model's field that is no column.
NOT_STORED = re.compile(
    r"(?i)relationship\(|ManyToManyField|\bstatic\b|\btransient\b|ClassVar|gorm:.-.|^\w+ \[\](?!byte)"
)
