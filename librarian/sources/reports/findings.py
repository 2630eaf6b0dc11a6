"""What scanners found: SARIF 2.1.0, and osv-scanner's JSON."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from librarian.sources.reports.records import Advisory, Finding, Malformed, Parsed

Json = dict[str, Any]

_TOOL_ERROR = "tool-error"  # The rule of a tool's own error in a file. sql/gaps/reports.sql looks for it.
_SECURITY_TAG = re.compile(r"security|\bcwe\b|owasp|bandit|vulnerab", re.I)
_CVSS_FLOORS = (("critical", 9.0), ("high", 7.0), ("medium", 4.0), ("low", 0.0))  # CVSS v3's rating scale.
_NAMED_SEVERITY = {"critical": "critical", "high": "high", "moderate": "medium", "medium": "medium", "low": "low"}


def sarif(document: Json) -> Parsed:
    if not str(document["version"]).startswith("2.1"):
        raise Malformed(f"its version is {document['version']}, and only 2.1.0 is read")
    runs = document["runs"]
    for run in runs:
        # An empty list means that nothing was found. No list, or a failed run, means that nobody knows.
        if run.get("results") is None or any(map(_broke_off, run.get("invocations", []))):
            raise Malformed(f"the run of {run['tool']['driver']['name']} did not finish")
    roots = [
        unquote(base["uri"]) for run in runs for base in run.get("originalUriBaseIds", {}).values() if "uri" in base
    ]
    tools = [run["tool"]["driver"]["name"] for run in runs]
    return Parsed("findings", [each for run in runs for each in (*_results(run), *_tool_errors(run))], roots, tools)


def _broke_off(invocation: Json) -> bool:
    """ESLint calls a run failed if one file did not parse. Where each error names a file, the others were checked."""
    errors = _errors(invocation)
    is_confined = bool(errors) and all(_place(error).get("artifactLocation") for error in errors)
    return invocation.get("executionSuccessful") is False and not is_confined


def _errors(invocation: Json) -> list[Json]:
    lists = (invocation.get(key) or [] for key in ("toolExecutionNotifications", "toolConfigurationNotifications"))
    return [notification for listed in lists for notification in listed if notification.get("level") == "error"]


def _tool_errors(run: Json) -> Iterator[Finding]:
    """As findings, so that a file which could not be checked does not pass for a clean one."""
    tool = run["tool"]["driver"]["name"]
    for invocation in run.get("invocations", []):
        for error in _errors(invocation):
            place = _place(error)
            if path := _artifact(run, place.get("artifactLocation", {})):
                line = place.get("region", {}).get("startLine")
                yield Finding(tool, _TOOL_ERROR, "error", _message(error["message"], {}), False, None, path, line, line)


def _place(result: Json) -> Json:
    place: Json = next(iter(result.get("locations") or [{}])).get("physicalLocation", {})
    return place


def _results(run: Json) -> Iterator[Finding]:
    driver = run["tool"]["driver"]
    rules = {
        rule["id"]: rule for part in (*run["tool"].get("extensions", []), driver) for rule in part.get("rules", [])
    }
    for result in filter(_is_open, run["results"]):
        rule_id = result.get("ruleId") or result.get("rule", {}).get("id")
        if rule_id is None and result.get("ruleIndex", -1) >= 0:
            rule_id = driver["rules"][result["ruleIndex"]]["id"]
        rule = rules.get(rule_id, {})
        properties = rule.get("properties", {}) | result.get("properties", {})
        score = properties.get("security-severity") or None
        tags = " ".join(map(str, [*properties.get("tags", []), properties.get("kind", "")]))
        place = _place(result)
        region = place.get("region", {})
        yield Finding(
            driver["name"],
            rule_id or "",
            result.get("level") or rule.get("defaultConfiguration", {}).get("level", "warning"),
            _message(result["message"], rule),
            score is not None or bool(_SECURITY_TAG.search(tags)),
            score,
            _artifact(run, place.get("artifactLocation", {})),
            region.get("startLine"),
            region.get("endLine", region.get("startLine")),
        )


def _is_open(result: Json) -> bool:
    is_suppressed = any(each.get("status", "accepted") == "accepted" for each in result.get("suppressions") or [])
    is_gone = result.get("baselineState") == "absent"
    return not is_suppressed and not is_gone and result.get("kind") not in ("pass", "notApplicable")


def _message(message: Json, rule: Json) -> str:
    text: str = message.get("text") or rule.get("messageStrings", {}).get(message.get("id"), {}).get("text", "")
    arguments = {str(number): str(argument) for number, argument in enumerate(message.get("arguments", []))}
    return re.sub(r"\{(\d+)\}", lambda slot: arguments.get(slot[1], slot[0]), text)


def _artifact(run: Json, location: Json) -> str | None:
    if "uri" not in location and location.get("index", -1) >= 0:
        location = run["artifacts"][location["index"]]["location"]
    return unquote(location["uri"]) if "uri" in location else None


def osv_scanner(document: Json) -> Parsed:
    records = [
        advisory
        for result in document["results"] or []
        for found in result["packages"] or []
        for advisory in _advisories(found, result["source"]["path"])
    ]
    return Parsed("advisories", records, scopes=[""])


def _advisories(found: Json, path: str) -> Iterator[Advisory]:
    """A group is one vulnerability, as several databases name it."""
    package = found["package"]
    by_id = {each["id"]: each for each in found.get("vulnerabilities") or []}
    for group in found.get("groups") or [{"ids": [name]} for name in by_id]:
        entries = [by_id.get(name, {}) for name in group["ids"]]
        aliases = {*group["ids"], *(group.get("aliases") or []), *(a for e in entries for a in e.get("aliases") or [])}
        fixes = (
            event["fixed"]
            for entry in entries
            for affected in entry.get("affected", [])
            if affected.get("package", {}).get("name", "").lower() == package["name"].lower()
            for versions in affected.get("ranges", [])
            if versions["type"] != "GIT"
            for event in versions["events"]
            if "fixed" in event
        )
        yield Advisory(
            group["ids"][0],
            sorted(aliases - {group["ids"][0]}),
            package.get("ecosystem", ""),
            package["name"],
            package.get("version", ""),
            next((entry[key] for key in ("summary", "details") for entry in entries if entry.get(key)), ""),
            _severity(group, entries),
            list(dict.fromkeys(fixes)),
            path,
        )


def _severity(group: Json, entries: list[Json]) -> str | None:
    if score := group.get("max_severity"):
        return next((name for name, floor in _CVSS_FLOORS if float(score) >= floor), None)
    named = (str(entry.get("database_specific", {}).get("severity")).lower() for entry in entries)
    return next((_NAMED_SEVERITY[name] for name in named if name in _NAMED_SEVERITY), None)
