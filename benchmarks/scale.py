"""Indexes a generated repository at two sizes, and prints how time, memory and each step grow with it.

    python benchmarks/scale.py [--sizes 1 10]

Size 1 is 600,000 lines and 10,000 commits. See generating.py for what is in it.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from generating import LANGUAGES, generate
from measuring import Librarian, disk_megabytes, edit

HUB = LANGUAGES[0].hub_path
QUERIES = {
    "search for a common name": ("search", "run"),
    "callers of the hub's function": ("callers", f"{HUB}::log"),
    "callers of an override": ("callers", "app/baner0/baner0.py::Baner0.run"),
    "impact of the hub file": ("impact", HUB),
}
_INPUT = "SELECT (SELECT sum(lines) FROM files) AS lines, (SELECT count(*) FROM commits) AS commits"
_STEPS_SHOWN = 15

Figures = dict[str, float]


def measure(folder: Path, size: float) -> tuple[Figures, Figures, Figures]:
    """The whole, each step's seconds, and each step's rows."""
    root = folder / f"size-{size:g}"
    librarian = Librarian(root if root.exists() else generate(root, size), Path(tempfile.mkdtemp(dir=folder)))
    cost = librarian.cost("index", "--no-vectors")
    whole = librarian.rows(_INPUT)[0] | {"index, s": cost.seconds, "peak memory, MB": cost.megabytes}
    whole["disk, MB"] = disk_megabytes(librarian.home)
    seconds = librarian.step_seconds()
    rows = {row["step"]: row["row_count"] for row in librarian.rows("FROM build_log")}
    for name, query in QUERIES.items():
        whole[f"{name}, s"] = median(librarian.seconds(*query) for _ in range(3))
    functions = librarian.functions_to_edit()
    whole["an edit, then callers, s"] = median(map(librarian.edit_and_ask, functions[1:6]))
    edit(root, functions[0])
    whole["refresh after an edit, s"], whole["  its peak memory, MB"] = librarian.cost("refresh")
    return whole, seconds, rows


def show(title: str, small: Figures, large: Figures, names: list[str]) -> None:
    print(f"\n{title:<36}{'small':>14}{'large':>14}{'growth':>9}")
    for name in names:
        cells = (f"{each[name]:>14,.{2 if each[name] < 100 else 0}f}" for each in (small, large))
        print(f"{name:<36}{''.join(cells)}{large[name] / (small[name] or 1):>9.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=float, nargs=2, default=[1, 10])
    parser.add_argument("--keep", type=Path, help="a folder that keeps the repositories, for the next run")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        wholes, seconds, rows = zip(*[measure(folder, size) for size in args.sizes], strict=True)
    show("", *wholes, list(wholes[0]))
    show("Seconds of the slowest steps", *seconds, list(seconds[1])[:_STEPS_SHOWN])
    by_growth = sorted(rows[1], key=lambda step: -rows[1][step] / (rows[0][step] or 1))
    show("Rows of the steps that grew most", *rows, by_growth[:_STEPS_SHOWN])


if __name__ == "__main__":
    main()
