"""Traces in OTLP's JSON. Only attributes that name code or a route are kept, as others hold users' data."""

from collections.abc import Iterator
from typing import Any

from librarian.sources.reports.records import Parsed, Span

Json = dict[str, Any]

# The encoding gives enums as numbers, and protobuf's own JSON printer gives their names.
_KINDS = {"2": "server", "3": "client", "4": "producer", "5": "consumer"}
_KINDS |= {f"SPAN_KIND_{kind.upper()}": kind for kind in _KINDS.values()}
_ERROR = (2, "2", "STATUS_CODE_ERROR")
_NANOSECONDS_IN_A_MILLISECOND = 1_000_000


def otlp(documents: list[Json]) -> Parsed:
    """File exporters write one document a line."""
    resources = (resource for document in documents for resource in document.get("resourceSpans", []))
    spans = {(span.trace_id, span.span_id): span for resource in resources for span in _spans(resource)}
    return Parsed("spans", list(spans.values()))


def _spans(resource: Json) -> Iterator[Span]:
    service = _attribute(resource.get("resource", {}), "service.name") or "unknown_service"
    for span in (span for scope in resource.get("scopeSpans", []) for span in scope.get("spans", [])):
        yield Span(
            span["traceId"],
            span["spanId"],
            span.get("parentSpanId") or None,
            service,
            span.get("name", ""),
            _KINDS.get(str(span.get("kind")).removesuffix(".0"), "internal"),
            (int(span["endTimeUnixNano"]) - int(span["startTimeUnixNano"])) / _NANOSECONDS_IN_A_MILLISECOND,
            span.get("status", {}).get("code") in _ERROR,
            _attribute(span, "http.request.method", "http.method"),
            _attribute(span, "http.route"),
            _attribute(span, "code.function.name", "code.function"),
            _attribute(span, "code.file.path", "code.filepath"),
            _attribute(span, "code.line.number", "code.lineno"),
        )


def _attribute(owner: Json, *names: str) -> Any:
    """`names` are the current one, then the one that older SDKs write."""
    values = (each.get("value", {}) for name in names for each in owner.get("attributes", []) if each["key"] == name)
    return next((value.get("stringValue", value.get("intValue")) for value in values), None)
