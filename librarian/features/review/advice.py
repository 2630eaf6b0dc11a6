"""Picks the method pack to suggest after `check`."""

import re
from collections.abc import Collection, Sequence

from librarian.features.review.axes import Axis
from librarian.features.review.findings import Finding

_MIGRATION = re.compile(r"(?:^|/)(?:migrations?|migrate|alembic/versions)/")
_LOCK_FILE = re.compile(r"(?:\.lock|-lock\.(?:json|yaml)|(?:^|/)go\.sum)$")


def pack_for(findings: Sequence[Finding], evidence: Axis, changed: Collection[str] | None) -> str:
    """With no `changed` files, the work has not begun."""
    if any(one.rule == "migration" for one in findings) or any(map(_MIGRATION.search, changed or ())):
        return "migrate-data"
    if any(map(_LOCK_FILE.search, changed or ())):
        return "upgrade-dependency"
    if evidence.status == "fail":
        return "add-tests"
    return "refactor" if changed is None else "review"
