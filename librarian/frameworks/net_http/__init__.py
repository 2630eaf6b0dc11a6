"""Go's net/http, and the routers built on it."""
