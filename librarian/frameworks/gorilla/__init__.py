"""gorilla/mux. Its routers are read by `net_http`."""
