"""One piece of middleware, as a framework hands it to `Guards`."""

from typing import NamedTuple

from librarian.frameworks.wiring.lookup import Site


class Layer(NamedTuple):
    """Middleware, with the site that names it."""

    site: Site
    written: str
    id: str = ""  # Of its function or class, where the framework has found that already.
    is_guard: bool | None = None  # Where the framework knows, whatever the code and its name say.
    is_conditional: bool = False  # It runs for only some of the route's requests.
