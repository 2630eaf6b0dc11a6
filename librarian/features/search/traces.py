"""Finds the function that failed, when the query is only a stack trace. Other bug reports are ranked as usual."""

import re

from librarian.features.search.catalog import catalog_of
from librarian.features.search.mentions import Paths
from librarian.model.reply import Row
from librarian.repositories.reading import Reading
from librarian.shipped import sql

_FRAME = re.compile(r"""(?<![\w./\\@+-])([\w./\\@+-]{1,400}\.\w{1,10})(?:", line |:line |:|\()(\d{1,9})\b""")
# What runtimes print between frames: source and Go's calls, headers, and the causes of an error.
_PRINTED = re.compile(
    r"\s|$|Traceback \(|goroutine \d|Caused by:|Stack trace:|stack backtrace:|exit status|[^\s(]*\(.*\)$"
)
_FRAMES_TRIED = 20


def failing_definition(reading: Reading, text: str) -> list[Row]:
    """That of the innermost frame in this repository, if it holds the frame's line and has the frame's name."""
    lines = text.split("\n")
    others = [line for line in lines if not (_PRINTED.match(line) or _FRAME.search(line))]
    if len(lines) < 2 or len(others) > 1:  # The one is the error's message.
        return []
    frames = [(at, found) for at, line in enumerate(lines) if (found := _FRAME.search(line))]
    paths = Paths(catalog_of(reading).files)
    for at, frame in (frames[::-1] if "most recent call last" in text else frames)[:_FRAMES_TRIED]:
        if files := paths.files(frame[1].replace("\\", "/").strip(".")):
            # Go and Rust name the function on the line above.
            said = lines[at] if frame[0].count('"') else " ".join(lines[max(0, at - 1) : at + 1])
            words = re.findall(r"[\w$]+", said.replace(frame[0], ""))
            rows = reading.db.rows(
                sql("queries/search/named_around_line"), paths=files, line=int(frame[2]), names=words
            )
            return rows if len({row["path"] for row in rows}) == 1 else []
    return []
