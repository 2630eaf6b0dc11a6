"""Compose files, Kubernetes objects, Procfiles and Prometheus rules."""

import re
from collections.abc import Iterator
from typing import Any

from librarian.sources.declared.record import Declared
from librarian.sources.declared.settings import setting
from librarian.sources.documents import Malformed, at, from_yaml, several, string, strings

_TELLTALE = re.compile(r"^(?:services|apiVersion|groups):", re.M)
_WORKLOADS = {"CronJob": "scheduled", "Job": "job", "Deployment": "service", "StatefulSet": "service"}


def yaml(text: str) -> Iterator[Declared]:
    if not _TELLTALE.search(text):
        return
    offset = 0
    for piece in re.split(r"^(?=---[ \t]*$)", text, flags=re.M):
        try:
            document = from_yaml(piece)
        except Malformed:
            if "{{" not in piece:
                raise
            document = {}  # A template, which is not YAML until it is rendered.
        for one in (*_compose(document), *_kubernetes(document), *_alerts(document)):
            yield one._replace(line=one.line + offset)
        offset += piece.count("\n")


def procfile(text: str) -> Iterator[Declared]:
    for number, line in enumerate(text.split("\n"), 1):
        if found := re.match(r"([\w-]+):\s*(.+)", line):
            yield Declared(number, "task", "procfile", "service", found[1], {"command": [found[2]]})


def _mapping(value: Any, *keys: str) -> dict[str, Any]:
    """Many other YAML files share these keys, so another shape is no fault."""
    found = at(value, *keys)
    return found if isinstance(found, dict) else {}


def _compose(document: dict[str, Any]) -> Iterator[Declared]:
    for name, service in _mapping(document, "services").items():
        if at(service, "image") or at(service, "build") or at(service, "command"):
            command = " ".join(strings(service, "command")) or string(service, "image")
            yield Declared(_line(name), "task", "compose", "service", name, {"command": [command]})
        for entry in [*_mapping(service, "environment"), *strings(service, "environment")]:
            yield setting(_line(entry), "environment", "override", entry.partition("=")[0])


def _kubernetes(document: dict[str, Any]) -> Iterator[Declared]:
    kind, name = string(document, "kind"), string(document, "metadata", "name")
    if kind == "ConfigMap":
        keys = [key for key in _mapping(document, "data") if key.isupper()]
        yield from (setting(_line(key), "environment", "override", key) for key in keys)
    spec = at(document, "spec", "jobTemplate", "spec") or at(document, "spec")
    containers = several(spec, "template", "spec", "containers") or several(spec, "containers")
    if kind in _WORKLOADS and containers:
        words = strings(containers[0], "command") + strings(containers[0], "args") or strings(containers[0], "image")
        parts = {"command": [" ".join(words)], "schedule": strings(document, "spec", "schedule")}
        yield Declared(_line(name), "task", "kubernetes", _WORKLOADS[kind], name, parts)
    for container in containers:
        names = filter(None, (string(entry, "name") for entry in several(container, "env")))
        yield from (setting(_line(each), "environment", "override", each) for each in names)


def _alerts(document: dict[str, Any]) -> Iterator[Declared]:
    for group in several(document, "groups") + several(document, "spec", "groups"):
        for rule in several(group, "rules"):
            if name := string(rule, "alert"):
                parts = {"expression": strings(rule, "expr")}
                yield Declared(_line(name), "alert", "prometheus", string(rule, "labels", "severity"), name, parts)


def _line(scalar: str) -> int:
    return getattr(scalar, "line", 1)
