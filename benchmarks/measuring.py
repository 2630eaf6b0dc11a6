"""What the benchmarks of speed share: a working copy, and the time and memory of a command in it."""

import json
import os
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

_SAMPLE_SECONDS = 0.25
_RETURNS = """
    SELECT id, path, end_line, name FROM entities JOIN files USING (path) JOIN contents USING (path)
    WHERE kind = 'function' AND parent = path AND role = 'source' AND files.lines < 3000 AND path IN (
        SELECT path FROM files WHERE is_code AND role = 'source' ORDER BY md5(path) LIMIT 500
    ) AND starts_with(ltrim(string_split(text, chr(10))[end_line]), 'return ')
    QUALIFY row_number() OVER (PARTITION BY path ORDER BY md5(id)) = 1
    ORDER BY md5(id)"""
_CALLED = "SELECT target FROM call_edges WHERE confident GROUP BY target ORDER BY count(*) DESC, target LIMIT 100"


class Cost(NamedTuple):
    seconds: float
    megabytes: int  # The resident memory of all its processes together, at its peak.


@dataclass
class Tool:
    program: str
    root: Path
    variables: dict[str, str]

    def output(self, *arguments: str) -> str:
        done = subprocess.run([self.program, *arguments], capture_output=True, text=True, **self.options())
        if done.returncode:
            raise SystemExit(f"{self.program} {arguments[0]} failed: {done.stderr}")
        return done.stdout

    def seconds(self, *arguments: str) -> float:
        started = time.perf_counter()
        self.output(*arguments)
        return time.perf_counter() - started

    def cost(self, *arguments: str) -> Cost:
        started, peaks, ended = time.perf_counter(), [0], threading.Event()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "start_new_session": True}
        process = subprocess.Popen([self.program, *arguments], text=True, **quiet, **self.options())

        def sample() -> None:
            while not ended.wait(_SAMPLE_SECONDS):
                rows = map(str.split, subprocess.check_output(["ps", "-axo", "pgid=,rss="], text=True).splitlines())
                peaks.append(sum(int(rss) for group, rss in rows if int(group) == process.pid))

        threading.Thread(target=sample).start()
        try:
            _, said = process.communicate()
        finally:
            ended.set()
            process.kill()
        if process.returncode:
            raise SystemExit(f"{self.program} {arguments[0]} failed: {said}")
        return Cost(time.perf_counter() - started, max(peaks) // 1024)

    def options(self) -> dict[str, Any]:
        return {"cwd": self.root, "env": os.environ | self.variables, "stdin": subprocess.DEVNULL}


class Librarian(Tool):
    def __init__(self, root: Path, home: Path) -> None:
        super().__init__("librarian", root, {"LIBRARIAN_HOME": str(home), "LIBRARIAN_VECTORS__ENABLED": "true"})
        self.home = home

    def rows(self, query: str) -> list[dict[str, Any]]:
        return json.loads(self.output("sql", query, "--json", "--limit", "1000"))["results"]

    def step_seconds(self) -> dict[str, float]:
        """Of each step's last run, the slowest first."""
        return {row["step"]: row["seconds"] for row in self.rows("SELECT * FROM build_log ORDER BY seconds DESC")}

    def functions_to_edit(self) -> list[dict[str, Any]]:
        """One in each of some files, so that an edit moves none of the others."""
        return self.rows(_RETURNS)

    def edit_and_ask(self, function: dict[str, Any]) -> float:
        """Seconds from the edit until `callers` has shown it."""
        edit(self.root, function)
        started = time.perf_counter()
        reply = json.loads(self.output("callers", function["id"], "--json", "--limit", "1000"))
        return _if_shown(function, reply, time.perf_counter() - started)

    def called_names(self, count: int) -> list[str]:
        """Spread over the hundred that have the most callers."""
        names = [row["target"].rpartition("::")[2].rpartition(".")[2] for row in self.rows(_CALLED)]
        names = [name for name in dict.fromkeys(names) if name.isidentifier() and not name.startswith("_")]
        return names[:: max(1, len(names) // count)][:count]


class Server:
    """`librarian mcp`, past its handshake and its first answer."""

    def __init__(self, librarian: Librarian) -> None:
        self._root, options = librarian.root, librarian.options() | {"stdin": subprocess.PIPE}
        self._process = subprocess.Popen([librarian.program, "mcp"], stdout=subprocess.PIPE, text=True, **options)
        client = {"name": "benchmark", "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send({"method": "notifications/initialized"})
        self._ask("tools/call", name="find", arguments={"query": "main"})

    def edit_and_ask(self, function: dict[str, Any]) -> float:
        edit(self._root, function)
        started, arguments = time.perf_counter(), {"target": function["id"], "direction": "callers", "budget": 20_000}
        reply = self._ask("tools/call", name="trace", arguments=arguments)["structuredContent"]
        return _if_shown(function, reply, time.perf_counter() - started)

    def close(self) -> None:
        self._process.communicate()

    def _ask(self, method: str, **parameters: Any) -> Any:
        self._send({"id": 1, "method": method, "params": parameters})
        return json.loads(self._process.stdout.readline())["result"]

    def _send(self, message: dict[str, Any]) -> None:
        print(json.dumps({"jsonrpc": "2.0"} | message), file=self._process.stdin, flush=True)


def _if_shown(function: dict[str, Any], reply: dict[str, Any], seconds: float) -> float:
    if function["id"] not in (row["id"] for row in reply["results"]):
        raise SystemExit(f"The answer lacks the new call in {function['id']}")
    return seconds


def clone(source: Path, target: Path) -> Path:
    subprocess.run(["git", "clone", "--quiet", "--shared", source, target], check=True)
    return target


def edit(root: Path, function: dict[str, Any]) -> None:
    """Adds a call to itself before its `return`. That changes the call graph, and moves all that follows."""
    file = root / function["path"]
    lines = file.read_text().split("\n")
    indent = lines[function["end_line"] - 1].partition("return")[0]
    lines.insert(function["end_line"] - 1, f"{indent}{function['name']}();")
    file.write_text("\n".join(lines))


def disk_megabytes(folder: Path) -> int:
    return int(subprocess.check_output(["du", "-sk", folder]).split()[0]) // 1024
