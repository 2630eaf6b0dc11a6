"""Gin. Its routers are read by `net_http`."""
