"""A reply's `next` commands, as the tool calls that do the same."""

import json
import shlex
from typing import Any

from librarian.features.across.repository_set import EVERY

# Each command's tool, the names of its plain arguments, and the arguments that it implies.
_TOOLS: dict[str, tuple[str, tuple[str, ...], dict[str, Any]]] = {
    "overview": ("orient", ("target",), {}),
    "context": ("orient", ("task",), {}),
    "method": ("orient", ("method", "target"), {}),
    "search": ("find", ("query",), {}),
    "show": ("read", ("target",), {}),
    "callers": ("trace", ("target",), {"direction": "callers"}),
    "callees": ("trace", ("target",), {"direction": "callees"}),
    "references": ("trace", ("target",), {}),
    "history": ("history", ("target",), {}),
    "owners": ("history", ("target",), {"owners": True}),
    "impact": ("impact", ("targets",), {}),
    "ask": ("ask", ("question",), {}),
    "explain": ("ask", ("target",), {}),
    "map": ("query", ("map", "target"), {}),
}


def as_tool_call(command: str, repo: str | None) -> str:
    """A command that no tool does just so stays a command."""
    _, name, *words = shlex.split(command)
    if "--repo" in words:
        repo = words[words.index("--repo") + 1] if repo == EVERY else repo
        del words[words.index("--repo") : words.index("--repo") + 2]
    options: dict[str, Any] = {}
    if name == "overview" and words[-2:-1] == ["--level"]:
        options, words = {"level": int(words[-1])}, words[:-2]
    if name == "impact" and words[-1:] == ["--tests"]:
        options, words = {"tests": True}, words[:-1]
    if name not in _TOOLS or any(word.startswith("--") for word in words):
        return command
    tool, names, implied = _TOOLS[name]
    values = [words] if names == ("targets",) else words
    if len(values) > len(names):
        return command
    arguments = dict(zip(names, values, strict=False)) | implied | options | ({"repo": repo} if repo else {})
    return f"{tool}({', '.join(f'{key}={json.dumps(value, ensure_ascii=False)}' for key, value in arguments.items())})"
