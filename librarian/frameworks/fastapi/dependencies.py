"""What `Depends` makes FastAPI run before a handler."""

import re
from collections.abc import Iterator

from librarian.frameworks.wiring.guards import Guards
from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.python import routers
from librarian.frameworks.wiring.python.expressions import inner
from librarian.frameworks.wiring.python.program import Program
from librarian.frameworks.wiring.python.values import Bound, Definition, Thing, Value, class_member, is_function, kinds
from librarian.languages.patterns.anatomy import code
from librarian.languages.syntax import text

# These refuse a request that has no credentials, unless `auto_error` is off.
_SCHEMES = re.compile(r"OAuth2\w*Bearer|HTTP(?:Bearer|Basic|Digest)|APIKey\w+|OpenIdConnect")
_OPTIONAL = re.compile(r"optional|anonymous|auto_error=False|required=False", re.I)
_MAX_DEPTH = 5


class Dependencies:
    def __init__(self, program: Program, guards: Guards) -> None:
        self._program, self._guards = program, guards
        self._known: dict[Definition, bool] = {}

    def listed(self, values: list[Value]) -> Iterator[Layer]:
        """For each `Depends(x)`."""
        for one in values:
            if isinstance(one, Thing) and one.name in ("Depends", "Security") and one.argument(0, "dependency"):
                made = routers.layer(self._program, one.argument(0, "dependency"), one.path, one.node, code(one.node))
                is_optional = _OPTIONAL.search(text(one.node))
                yield made._replace(is_guard=False if is_optional else self._refuses(one, 0) or None)

    def guarding(self, handler: Definition) -> list[Layer]:
        """Those in its signature that are guards, whatever aliases, factories and other dependencies lie between."""
        return [one for one in self.listed(list(self._in_signature(handler))) if one.is_guard]

    def _in_signature(self, function: Definition) -> Iterator[Thing]:
        for parameter in inner(function.node.child_by_field_name("parameters")):
            for part in ("type", "value"):
                value = self._program.field(parameter, part, function.scope)
                found = value.arguments if getattr(value, "name", "") == "Annotated" else [value]
                yield from (one for one in found if isinstance(one, Thing) and one.name in ("Depends", "Security"))

    def _refuses(self, depends: Thing, depth: int) -> bool:
        needed = depends.argument(0, "dependency")
        if _OPTIONAL.search(text(depends.node)) or (isinstance(needed, Thing) and _OPTIONAL.search(text(needed.node))):
            return False
        if any(map(_SCHEMES.fullmatch, kinds(needed))):
            return True
        function: Value = needed.function if isinstance(needed, Bound) else needed
        if not is_function(function):
            function = class_member(needed, "__call__" if isinstance(needed, Thing) else "__init__")
        if not is_function(function) or depth > _MAX_DEPTH or _OPTIONAL.search(function.name):
            return False
        if function not in self._known:
            self._known[function] = False
            above = (self._refuses(one, depth + 1) for one in self._in_signature(function))
            self._known[function] = self._guards.refuses(self._program.id_of(function)) or any(above)
        return self._known[function]
