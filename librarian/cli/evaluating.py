"""The command that measures answers."""

from pathlib import Path
from typing import Annotated

import typer

from librarian.cli.inputs import reading
from librarian.cli.options import Json, Limit, Repo
from librarian.cli.output import emit, table, write
from librarian.errors import BadInput
from librarian.model.reply import Row
from librarian.progress import say
from librarian.text import counted

_FIGURES = ("recall@1", "recall@5", "recall@10", "precision@1", "precision@5", "ndcg@10")  # The ledger sorts keys.


def eval_(
    cases: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own cases instead: JSON lines with query and files.")
    ] = None,
    commits: Annotated[
        int | None,
        typer.Option(min=1, max=10_000, metavar="N", help="Test on this many recent commits. [default: 200]"),
    ] = None,
    questions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score ask instead: JSON lines with question, cites and says.")
    ] = None,
    trend: Annotated[bool, typer.Option("--trend", help="List earlier results, and measure nothing.")] = False,
    limit: Limit = 20,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Measure answers on this repository's own history."""
    from librarian.features.evaluation import golden, runs

    if bool(cases) + bool(commits) + bool(questions) + trend > 1:
        raise BadInput("Give only one of --cases, --commits, --questions and --trend")
    with reading(repo) as opened:
        if trend:
            emit(runs.trend(opened, limit), as_json, _trend)
        elif questions:
            emit(golden.score_questions(opened, questions), as_json, _answers)
        else:
            emit(runs.evaluate(opened, commits or runs.COMMITS, cases, say), as_json, _results)


def _results(reply: Row) -> None:
    for row in reply["results"]:
        asked = f", asked of the repository as it was at {row['base'][:12]}" if row["base"] else ""
        write(f"{row['task']}: {counted(row['cases'], 'case')}{asked}", bold=True)
        before = [{"": "before", **row["previous"]}] if row["previous"] else []
        table([{"": "now", **row["figures"]}, *before], "  ")
        write(f"  Latency: {', '.join(f'{name} {time} ms' for name, time in row['latency_ms'].items())}")
        table([_band(band) for band in row["bands"]], "  ")
        table([{"missed": miss["files"], "query": miss["query"]} for miss in row["misses"]], "  ")
    _triggers(reply)


def _answers(reply: Row) -> None:
    table([{"questions": len(reply["results"]), **reply["figures"]}])
    wrong = (row for row in reply["results"] if not row["right"])
    table([{name: row[name] for name in ("answered", "uncited", "unsaid", "question")} for row in wrong])


def _band(band: Row) -> Row:
    seen = {name: band[name] for name in ("claims", "stated", "observed")}
    verdicts = {
        True: "yes",
        False: "no",
        None: "too few claims to tell" if band["allowed_error"] else "it has no limit",
    }
    return {"confidence": f"{band['low']} to {band['high']}", **seen, "within its limit": verdicts[band["holds"]]}


def _trend(reply: Row) -> None:
    table(
        [
            {"at": row["at"][:16], "commit": (row["commit"] or "")[:8], "task": row["task"], "cases": row["cases"]}
            | {name: row["figures"].get(name) for name in _FIGURES}
            for row in reply["results"]
        ]
    )
    _triggers(reply)


def _triggers(reply: Row) -> None:
    for each in reply["triggers"]:
        write(f"Recalibrate ({each['trigger']}): {each['description']}")
