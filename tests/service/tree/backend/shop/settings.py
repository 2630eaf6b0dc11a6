"""Settings, read from the environment."""

import os

DATABASE_URL = os.environ.get("SHOP_DATABASE_URL", "sqlite://")
TAX_PERCENT = int(os.getenv("SHOP_TAX_PERCENT", "20"))
STAFF_ROLE = os.getenv("SHOP_STAFF_ROLE", "staff")
