"""Runs Fastify's plugins, each in a context of its own."""

import posixpath
import re
from collections.abc import Callable

from librarian.frameworks.javascript.program import Program
from librarian.frameworks.javascript.sources import SCRIPT
from librarian.frameworks.javascript.values import Call, Closure, Thing, Value, is_record, settled, things
from librarian.frameworks.wiring.project import Project

_AUTOLOAD = ("@fastify/autoload", "fastify-autoload", "@fastify/autoload.fastifyAutoload")
_NOT_LOADED = re.compile(r"(?:^|/)\.|\.d\.ts$|\.(?:test|spec)\.")
_HOOKS = re.compile(r"/[_.]?auto_?hooks$", re.I)


class Plugins:
    def __init__(self, project: Project, program: Program, branch: Callable[[Thing, list[str], Call], Thing]) -> None:
        """`branch` makes a context inside another, under some prefixes."""
        self._project, self._program, self._branch = project, program, branch
        self._loaded: set[str] = set()

    def register(self, router: Thing, plugin: Value, settings: Value, call: Call) -> None:
        for one in things(plugin):
            if one.origin in _AUTOLOAD:
                self._autoload(router, settings, call)
                continue
            one = next(iter(things(self._program.field(one, "default"))), one) if is_record(one) else one
            is_shared = one.origin == "fastify-plugin()"  # It adds to the caller's context, and takes no prefix.
            function = one.made.argument(0) if is_shared and one.made else one
            if isinstance(function, Closure):
                inner = (
                    router
                    if is_shared
                    else self._branch(router, settled(self._program.field(settings, "prefix")), call)
                )
                self._program.call(function, call._replace(holder=None, arguments=[inner, settings or Thing()]))

    def _autoload(self, router: Thing, settings: Value, call: Call) -> None:
        """Each file of a folder is a plugin, with the folders on the way as its prefix."""
        field, written = self._program.field, "".join(settled(self._program.field(settings, "dir"))[:1])
        start = posixpath.dirname(call.place.path) + "/" if written[:1] != "/" else ""
        root = posixpath.normpath(start + written.rpartition("}")[2]).strip("/")
        if root in self._loaded:  # It loads itself.
            return
        self._loaded.add(root)
        base = self._branch(router, settled(field(field(settings, "options"), "prefix")), call)
        files = (one for one in self._project.paths("^" + re.escape(f"{root}/")) if SCRIPT.search(one))
        stems = {SCRIPT.sub("", one[len(root) :]): one for one in files if not _NOT_LOADED.search(one[len(root) :])}
        hooks = {posixpath.dirname(stem): one for stem, one in stems.items() if _HOOKS.search(stem)}
        for stem, path in stems.items():
            folder = posixpath.dirname(stem)
            index = posixpath.join(folder, "index")
            if hooks.get(folder) == path or (index in stems and stem != index):
                continue
            prefix = folder if field(settings, "dirNameRoutePrefix") is not False else ""
            prefix = re.sub(r"(?<=/)_", ":", prefix) if field(settings, "routeParams") else prefix
            own = settled(field(self._program.exports(path), "autoPrefix"))
            branch = self._branch(base, [prefix + "".join(own[:1])], call)
            above = [one for one in sorted(hooks) if f"{folder}/".startswith(f"{one.rstrip('/')}/")]
            with self._program.fresh():
                for one in (one for one in above if one == folder or field(settings, "cascadeHooks")):
                    hook = self._program.export(hooks[one], "default")
                    self._program.call(hook, call._replace(holder=None, arguments=[branch, Thing()]))
                self.register(branch, self._program.export(path, "default"), None, call)
        self._loaded.remove(root)
