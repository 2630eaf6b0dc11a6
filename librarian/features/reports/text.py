"""What `ingest` imported, as text."""

from librarian.model.reply import Row
from librarian.printout import Printout

_UNMATCHED_NAMED = 3


def write_imported(out: Printout, reply: Row) -> None:
    def described(row: Row) -> Row:
        examples = f" ({', '.join(row['unmatched_paths'][:_UNMATCHED_NAMED])})" if row["unmatched"] else ""
        return {
            "report": row["name"],
            "format": row["format"],
            "records": row["records"],
            "state": "imported" if row["is_new"] else "already imported",
            "unmatched paths": f"{row['unmatched']:,}{examples}",
        }

    out.table([described(row) for row in reply["results"]])
