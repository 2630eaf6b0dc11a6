"""Hono. Its routers are read with those of Express."""
