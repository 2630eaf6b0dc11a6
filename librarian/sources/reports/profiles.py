"""Profiles: folded stacks, and speedscope's JSON."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from librarian.sources.reports.records import Frame, Malformed, Parsed
from librarian.text import lines_of

DEEPEST_STACK = 10_000  # Ten times Python's recursion limit.
FOLDED_LINE = re.compile(r"(.*) (\d+(?:\.\d+)?)")
# py-spy writes `name (path:line)`, rbspy `name - path:line`, and Node's tools `name path:line:column`.
_PLACED = re.compile(r"(.+?) (?:\(|- )?([^\s(][^()]*?\.\w+)(?::(\d+))?(?::\d+)?\)?")
_LONGEST_PLACED = 500  # Longer frames are C++ templates, which name no file.


class Place(NamedTuple):
    function: str
    path: str | None
    line: int | None


Stacks = Iterable[tuple[Sequence[Place], float]]  # Outermost first, with a weight.


def folded(text: str) -> Parsed:
    @functools.cache
    def place(frame: str) -> Place:
        found = _PLACED.fullmatch(frame) if len(frame) <= _LONGEST_PLACED else None
        return Place(found[1], found[2], int(found[3]) if found[3] else None) if found else Place(frame, None, None)

    stacks = []
    for number, line in enumerate(lines_of(text), 1):
        if counted := FOLDED_LINE.fullmatch(line.rstrip()):
            stacks.append(([place(frame) for frame in counted[1].split(";") if frame], float(counted[2])))
        elif line.strip():
            raise Malformed(f"line {number} is cut short, as it does not end in a count")
    return _shares(stacks, round(sum(weight for _, weight in stacks)))


def speedscope(document: dict[str, Any]) -> Parsed:
    places = [Place(each["name"], each.get("file") or None, each.get("line")) for each in document["shared"]["frames"]]

    def stacks() -> Iterator[tuple[list[Place], float]]:
        for profile in document["profiles"]:
            is_sampled = profile["type"] == "sampled"
            found = (
                zip(profile["samples"], profile["weights"], strict=True) if is_sampled else _between(profile["events"])
            )
            yield from (([places[index] for index in stack], weight) for stack, weight in found)

    return _shares(stacks(), sum(len(each.get("samples") or each.get("events", [])) for each in document["profiles"]))


def _between(events: list[dict[str, Any]]) -> Iterator[tuple[list[int], float]]:
    """What was open between each two events, and for how long."""
    stack: list[int] = []
    last = 0.0
    for event in events:
        if stack:
            yield stack, event["at"] - last
        last = event["at"]
        if event["type"] == "O":
            stack.append(event["frame"])
        elif not stack or stack.pop() != event["frame"]:
            raise Malformed(f"it closes a frame at {last} that is not the innermost open one")
    if stack:
        raise Malformed("it is cut short, as frames are still open at its end")


def _shares(stacks: Stacks, samples: int) -> Parsed:
    Function = tuple[str, str | None]
    own: dict[Function, float] = defaultdict(float)
    total: dict[Function, float] = defaultdict(float)
    lines: dict[Function, Counter[int | None]] = defaultdict(Counter)
    whole = 0.0
    for stack, weight in stacks:
        if weight < 0 or len(stack) > DEEPEST_STACK:
            raise Malformed(f"a stack has a negative weight, or is over {DEEPEST_STACK:,} frames deep")
        whole += weight
        if stack:
            own[stack[-1][:2]] += weight
        # A recursive function is on a stack many times, and counts once.
        for function, line in {(name, path): line for name, path, line in stack}.items():
            total[function] += weight
            lines[function][line] += weight  # type: ignore[assignment]
    frames = [
        Frame(*function, lines[function].most_common(1)[0][0], own[function] / whole, weight / whole, samples)
        for function, weight in total.items()
        if weight
    ]
    return Parsed("profile_frames", frames)
