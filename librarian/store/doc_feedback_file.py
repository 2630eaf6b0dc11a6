"""Reads and writes `librarian_doc_feedback.json`, the documentation review that other tools also use."""

import json
import os
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from librarian.errors import BadInput
from librarian.sources.documents import storable
from librarian.sources.secrets import mask
from librarian.sources.tree import read_settings_file
from librarian.store.files import write_in_repository
from librarian.text import decode

FILE = "control/state/librarian_doc_feedback.json"
VERSION = 1
MISSING, TEMPLATE, UNASSESSED = "missing", "fill in the template", "not assessed"
_STRUCTURAL = re.compile(rf"{MISSING}|{TEMPLATE}|{UNASSESSED}|fix [\d,]+ broken links?")


class Remark(NamedTuple):
    one_liner: str = ""
    paragraph: str = ""

    @property
    def is_structural(self) -> bool:
        """Its hint is one that Librarian works out itself, and so it holds only for the documents of its day."""
        return bool(_STRUCTURAL.fullmatch(self.one_liner))


@dataclass(frozen=True)
class Feedback:
    quality: int = 0  # 0 is not assessed.
    confidence: int = 0
    risks: tuple[str, ...] = ()
    docs: dict[str, Remark] = field(default_factory=dict)
    generated_at: str | None = None

    @property
    def is_review(self) -> bool:
        return bool(self.quality or self.confidence or self.risks)

    @property
    def is_replaceable(self) -> bool:
        """Another tool may give hints with no figures, and those cannot be worked out again."""
        return not self.is_review and all(remark.is_structural for remark in self.docs.values())


@dataclass(frozen=True)
class Stored:
    """With no `feedback`, `problem` says why."""

    feedback: Feedback | None = None
    problem: str | None = None
    written_at: float | None = None  # None if there is no file.
    is_newer: bool = False


def read_feedback(root: Path) -> Stored:
    file = root / FILE
    if not os.path.lexists(file):
        return Stored(problem=f"There is no {FILE}")
    try:
        written_at = file.lstat().st_mtime
        if not Path(os.path.realpath(file)).is_relative_to(root):
            raise BadInput("it leads out of the repository")
        document = json.loads(decode(read_settings_file(root, FILE)))
        version = _whole(document, "version", 10**9) if isinstance(document, dict) else None
        if version and version > VERSION:
            return Stored(None, f"{FILE} is of version {version}, and Librarian reads {VERSION}", written_at, True)
        if version != VERSION:
            raise ValueError(f"it should be an object with version {VERSION}")
        return Stored(_feedback(document), None, written_at)
    except (BadInput, OSError, ValueError, RecursionError) as error:
        return Stored(None, f"{FILE} cannot be read: {str(error)[:200]}", 0.0)


def write_feedback(root: Path, feedback: Feedback) -> None:
    document = {
        "version": VERSION,
        "generated_at": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "overall_quality": feedback.quality,
        "confidence": feedback.confidence,
        "critical_risks": list(feedback.risks),
        "docs": {name: remark._asdict() for name, remark in feedback.docs.items()},
    }
    write_in_repository(root, FILE, f"{json.dumps(document, indent=2)}\n".encode())


def _feedback(document: dict[str, Any]) -> Feedback:
    risks, docs = document.get("critical_risks") or [], document.get("docs") or {}
    risks = [risks] if isinstance(risks, str) else risks  # PowerShell writes a list of one as its item.
    if not isinstance(risks, list):
        raise ValueError("critical_risks should be a list")
    if not isinstance(docs, dict) or not all(isinstance(each, dict) for each in docs.values()):
        raise ValueError("docs should hold an object for each document")
    return Feedback(
        _whole(document, "overall_quality", 5),
        _whole(document, "confidence", 100),
        tuple(_text(risk, "critical_risks") for risk in risks),
        {
            _text(name, "docs"): Remark(*(_text(each.get(key), key) for key in Remark._fields))
            for name, each in docs.items()
        },
        _text(document.get("generated_at"), "generated_at") or None,
    )


def _whole(document: dict[str, Any], key: str, most: int) -> int:
    value = document.get(key)
    if isinstance(value, str) and value.isascii() and value.isdigit():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= most or value % 1:
        raise ValueError(f"{key} should be a whole number from 0 to {most:,}")
    return int(value)


def _text(value: object, key: str) -> str:
    if not isinstance(value, str | None):
        raise ValueError(f"{key} should hold text")
    return str(storable(mask(value or "").text))
