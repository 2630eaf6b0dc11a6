"""Evaluation results as text."""

from librarian.model.reply import Row
from librarian.printout import Printout
from librarian.text import counted

_FIGURES = ("recall@1", "recall@5", "recall@10", "precision@1", "precision@5", "ndcg@10")  # The ledger sorts keys.


def write_results(out: Printout, reply: Row) -> None:
    for row in reply["results"]:
        asked = f", asked of the repository as it was at {row['base'][:12]}" if row["base"] else ""
        out.write(f"{row['task']}: {counted(row['cases'], 'case')}{asked}", bold=True)
        before = [{"": "before", **row["previous"]}] if row["previous"] else []
        out.table([{"": "now", **row["figures"]}, *before], "  ")
        out.write(f"  Latency: {', '.join(f'{name} {time} ms' for name, time in row['latency_ms'].items())}")
        out.table([_band(band) for band in row["bands"]], "  ")
        out.table([{"missed": miss["files"], "query": miss["query"]} for miss in row["misses"]], "  ")
    _triggers(out, reply)


def write_answers(out: Printout, reply: Row) -> None:
    out.table([{"questions": len(reply["results"]), **reply["figures"]}])
    wrong = (row for row in reply["results"] if not row["right"])
    out.table([{name: row[name] for name in ("answered", "uncited", "unsaid", "question")} for row in wrong])


def _band(band: Row) -> Row:
    seen = {name: band[name] for name in ("claims", "stated", "observed")}
    verdicts = {
        True: "yes",
        False: "no",
        None: "too few claims to tell" if band["allowed_error"] else "it has no limit",
    }
    return {"confidence": f"{band['low']} to {band['high']}", **seen, "within its limit": verdicts[band["holds"]]}


def write_trend(out: Printout, reply: Row) -> None:
    out.table(
        [
            {"at": row["at"][:16], "commit": (row["commit"] or "")[:8], "task": row["task"], "cases": row["cases"]}
            | {name: row["figures"].get(name) for name in _FIGURES}
            for row in reply["results"]
        ]
    )
    _triggers(out, reply)


def _triggers(out: Printout, reply: Row) -> None:
    for each in reply["triggers"]:
        out.write(f"Recalibrate ({each['trigger']}): {each['description']}")
