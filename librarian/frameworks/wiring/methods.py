"""Reads HTTP methods from the ways that frameworks write them."""

import re

from librarian.frameworks.wiring.lookup import inside

ANY = "ANY"
METHOD = re.compile(r"get|post|put|patch|delete|head|options|websocket", re.I)


def http_method(written: str) -> str:
    """Of `getmapping`, `${RequestMethod.GET}` or `http.MethodPost`."""
    found = METHOD.search(inside(written).rpartition(".")[2])
    return found[0].upper() if found else ANY
