"""The limits that the frameworks share when they follow routers mounted on routers."""

MAX_DEPTH = 12  # Of routers within routers.
MAX_MOUNTINGS = 8  # Of one route. Mounts multiply, and beyond a few versions of an API it is a mistake.
