"""Interprets the code that starts each application, and reads its modules."""

from dataclasses import dataclass, field
from typing import NamedTuple

from librarian.frameworks.javascript.program import Program
from librarian.frameworks.javascript.values import (
    Call,
    Class,
    Closure,
    Place,
    Thing,
    Value,
    either,
    is_record,
    settled,
    things,
)
from librarian.frameworks.nest import decorators
from librarian.frameworks.wiring.methods import ANY
from librarian.frameworks.wiring.project import Project

_READS_CONTEXT = ("getHandler", "getClass", "getType", "switchToHttp", "getRequest")
_MAX_MODULES = 5000  # Of one application, counting each import.


class Middleware(NamedTuple):
    applied: Call
    routes: list[Value]
    excluded: list[Value]


@dataclass(eq=False, slots=True, kw_only=True)
class Application(Thing):
    root: Value = None
    calls: dict[str, Call] = field(default_factory=dict)  # The last of each of its methods.
    controllers: dict[Class, Value] = field(default_factory=dict)  # With the module of each.
    module_paths: dict[Thing, str] = field(default_factory=dict)
    guards: list[Thing] = field(default_factory=list)
    middleware: list[Middleware] = field(default_factory=list)
    settings: Thing = field(default_factory=lambda: Thing(is_known=True))  # What `ConfigModule` loads.
    is_whole: bool = True  # Every module and controller that it names was found.
    explored: Place | None = None


class Applications:
    def __init__(self, project: Project) -> None:
        self.program = Program(project, self._watch)
        self._made: list[Application] = []
        self._metadata: dict[object, Value] = {}
        self._method, self._has_acted = "", False
        self._project = project

    def find(self) -> list[Application]:
        program = self.program
        sites = self._project.sites("nest_application")
        program.relevant |= {site.path for site in sites}
        # Several applications can share the function that starts them.
        for path in sorted(program.sources.importers({site.path for site in sites})):
            if self._project.roles.get(path) != "test":
                program.exports(path)
        program.explore_sites(sites)
        made = [one for one in self._made if one.explored not in program.called]
        # A script may make the same application again, only to use its services.
        listening = {id(one.root) for one in made if "listen" in one.calls}
        return [one for one in made if "listen" in one.calls or id(one.root) not in listening]

    def _watch(self, callee: Thing, call: Call) -> Value:
        holder = callee.holder
        if callee.origin == "@nestjs/core.NestFactory.create":
            self._made.append(made := Application(call.code, root=call.argument(0), explored=self.program.explored))
            self._read_modules(made)
            return made
        if isinstance(holder, Application):
            holder.calls[call.name] = call
            holder.guards += things(call.arguments) if call.name == "useGlobalGuards" else []
            return self.program.instance(call.argument(0), call.code) if call.name == "get" else None
        if callee.origin.startswith("@nestjs/config.ConfigService().get") and self._made:
            value: Value = self._made[-1].settings
            for key in "".join(settled(call.argument(0))[:1]).split("."):
                value = self.program.field(value, key)
            default = call.argument(1)
            return value if value is not None or is_record(default) else default
        if callee.origin.startswith("@nestjs/core.Reflector().get"):
            return self._metadata.get(_key(call.argument(0)), False)
        if call.name == "forRoutes" and self._made:
            self._add_middleware(self._made[-1], holder, call)
        if call.name == "getRequest" and self._method != ANY:
            return Thing("request", callee.origin, {"method": self._method})
        is_harmless = "Logger" in callee.origin or call.name in _READS_CONTEXT
        self._has_acted |= not is_harmless and not isinstance(call.holder, list | str)
        return None

    def _add_middleware(self, application: Application, holder: Thing | None, call: Call) -> None:
        excluded: list[Value] = []
        while holder and holder.made and holder.made.name == "exclude" and holder.holder:
            excluded, holder = excluded + holder.made.arguments, holder.holder.holder
        if holder and holder.made and holder.made.name == "apply":
            application.middleware.append(Middleware(holder.made, call.arguments, excluded))

    def _read_modules(self, application: Application) -> None:
        program, pending, seen = self.program, things(application.root), set()
        for one in pending:
            if one in seen or len(pending) > _MAX_MODULES:
                continue
            seen.add(one)
            if not one.is_known:
                pending += self._read_package_module(application, one)
                continue
            module = one if isinstance(one, Class) else program.field(one, "module")
            record = (
                decorators.first_argument(decorators.of_class(program, one), "Module")
                if isinstance(one, Class)
                else one
            )
            pending += things([module, program.field(record, "imports")])
            controllers = things(program.field(record, "controllers"))
            application.controllers |= {each: module for each in controllers if isinstance(each, Class)}
            application.is_whole &= record is not None and all(each.is_known or each.origin for each in controllers)
            for provider in things(program.field(record, "providers")):
                if getattr(program.field(provider, "provide"), "origin", "") == "@nestjs/core.APP_GUARD" and is_record(
                    provider
                ):
                    application.guards += things(program.field(provider, "useClass", "useExisting", "useValue"))
            if isinstance(one, Class) and any(member.name == "configure" for member in one.members):
                with program.fresh():
                    configure = program.member(program.instance(one, "this"), "configure")
                    program.call(configure, Call(Place("", 0, 0), "", "", None, [Thing("consumer")], [""], ""))

    def _read_package_module(self, application: Application, module: Thing) -> list[Class]:
        program, given = self.program, module.made.argument(0) if module.made else None
        if ".RouterModule." in module.origin:
            pending = [("", one) for one in things(given)]
            for start, one in pending:
                path = f"{start}/" + "".join(settled(program.field(one, "path"))[:1]) if is_record(one) else start
                application.module_paths |= dict.fromkeys(
                    things(program.field(one, "module") if is_record(one) else one), path
                )
                pending += [
                    (path, each) for each in things(program.field(one, "children")) if len(pending) < _MAX_MODULES
                ]
        elif ".ConfigModule." in module.origin:
            for one in things([program.field(given, "load"), given]):
                if isinstance(one, Closure):
                    application.settings.bases.append(program.explore(one))
                elif (
                    one.made
                    and one.origin.endswith(".registerAs()")
                    and isinstance(load := one.made.argument(1), Closure)
                ):
                    application.settings.fields["".join(settled(one.made.argument(0)))] = program.explore(load)
        else:
            package = "/".join(module.origin.split(".")[0].split("/")[: 1 + module.origin.startswith("@")])
            application.is_whole &= package.startswith("@nestjs/") or bool(self._project.folders_using(package))
        # Ours can be given to a package's module, or inherit `forRoot` from a package's class.
        near = things([module.made.holder, given, program.field(given, "imports")]) if module.made else []
        return [one for one in near if isinstance(one, Class)]

    def lets_in(self, guard: Thing, applied: list[Thing], method: str) -> bool:
        """Whether a guard, having read a route's metadata, lets anyone in. So `@Public()` is known by its effect."""
        type = guard if isinstance(guard, Class) else guard.of
        if not type:
            return any(decorators.name_of(one) in ("Public", "Unprotected", "AllowAnonymous") for one in applied)
        self._metadata = {}
        for one in reversed(applied):
            if one.made and decorators.name_of(one) == "SetMetadata":
                self._metadata[_key(one.made.argument(0))] = one.made.argument(1)
            elif one.made:  # From `Reflector.createDecorator()`.
                self._metadata[one.holder] = either(one.made.arguments or [True])
        with self.program.fresh():
            check = self.program.member(self.program.instance(type, "this"), "canActivate")
        self._method, self._has_acted, throws = method, False, self.program.throws
        verdict = self.program.explore(check) if isinstance(check, Closure) else None
        return verdict is True and not self._has_acted and self.program.throws == throws


def _key(value: Value) -> object:
    return value if isinstance(value, str | Thing) else None
