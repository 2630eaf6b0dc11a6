"""Bundles the data and the page's scripts into one HTML file."""

import base64
import gzip
import hashlib
import html
import json
from pathlib import Path
from string import Template

from librarian.errors import BadInput
from librarian.model.reply import Reply, Row
from librarian.report.content import content
from librarian.repositories.declarations import EVERYTHING, reads
from librarian.repositories.reading import Reading

MOST_BYTES = 9_500_000  # Under the 10 MB that mail and issue trackers commonly allow.
_SHARES = (1, 1 / 2, 1 / 4, 1 / 8, 1 / 32)
_STATIC = Path(__file__).with_name("static")
# They run as one module, in this order, with every script of `pages/` before the last.
_PARTS = ("theme", "elements", "address", "graph", "links", "measures", "tables", "charts", "diagrams", "search")


@reads(EVERYTHING)
def write_report(reading: Reading, file: Path) -> Reply:
    if file.is_dir():
        raise BadInput(f"{file} is a folder. Give a file, such as {file / 'report.html'}")
    page, data = render(reading)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(page)
    except OSError as error:
        raise BadInput(f"{file} cannot be written: {error.strerror}") from error
    written = {"file": str(file), "bytes": len(page), "left_out": data["left_out"], "notes": len(data["notes"])}
    return reading.reply([written], step="files")


def render(reading: Reading) -> tuple[bytes, Row]:
    """The page, and its data."""
    for share in _SHARES:
        data = content(reading, share)
        if len(page := _page(reading.repository.name, data)) <= MOST_BYTES:
            break
    return page, data


def _page(name: str, data: Row) -> bytes:
    """Repository text is in the page only as base64, so none of it can end a script or start an element."""
    pages = sorted(f"pages/{file.stem}" for file in (_STATIC / "pages").glob("*.js"))
    script = "\n".join(_static(f"{each}.js") for each in (*_PARTS, *pages, "main"))
    packed = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), compresslevel=6, mtime=0)
    return (
        Template(_static("page.html"))
        .substitute(
            script=script,
            title=html.escape(name),
            allowed=f"'sha256-{_base64(hashlib.sha256(script.encode()).digest())}'",
            style=_static("style.css"),
            data=_base64(packed),
        )
        .encode()
    )


def _static(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
