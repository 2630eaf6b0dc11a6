"""The `audit` command."""

from librarian.cli.inputs import reading
from librarian.cli.options import Json, Limit, Repo
from librarian.cli.output import emit, table, warn, write
from librarian.text import counted


def audit(limit: Limit = 50, repo: Repo = None, as_json: Json = False) -> int:
    """Check that a recorded exchange is behind all text from a language model."""
    from librarian.features.llm import reports

    with reading(repo) as opened:
        reply = reports.audit(opened, limit)
    if as_json:
        emit(reply, as_json, lambda _: None)
    else:
        seen = reply.extra["checked"]
        table([{name: row[name] for name in ("source", "subject", "description")} for row in reply.results])
        shown = f"{len(reply.results):,} of " * reply.truncated
        write(f"Failed: {shown}{counted(reply.total, 'violation')}." if reply.total else "Passed.", bold=True)
        write(f"Checked {counted(seen['statements'], 'statement')} and {counted(seen['rows'], 'row')} of tables.")
        write(f"The ledger has {counted(seen['exchanges'], 'exchange')}, of {counted(seen['tokens'], 'token')}.")
        write(f"Rejected for their citations, and never shown: {counted(seen['rejected'], 'statement')}.")
        warn(reply)
    return 1 if reply.total else 0
