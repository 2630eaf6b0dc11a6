"""A real repository, and the real command line to run on it."""

import contextlib
import io
import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from librarian.cli.main import run
from librarian.repositories import checkouts
from librarian.store.home import Home
from librarian.store.snapshots import open_snapshot

COMMAND = [sys.executable, "-P", "-c", "from librarian.cli.main import main; main()"]
ONE_FUNCTION = {"a.py": "def one(): pass\n"}


@dataclass
class Outcome:
    status: int
    out: str
    err: str


class Project:
    """`refresh` builds its index without Dagster, and is the quick way to get one. Vectors start off."""

    def __init__(self, root, home):
        self.root, self.home = Path(root), Path(home)
        self.env = {"LIBRARIAN_HOME": str(home), "LIBRARIAN_VECTORS__ENABLED": "false"}

    @classmethod
    def create(cls, root, home):
        root.mkdir(parents=True)
        project = cls(root, home)
        project.git("init", "-q", "-b", "main")
        return project

    def at(self, root):
        """Another folder, with the same home and settings."""
        other = Project(root, self.home)
        other.env = dict(self.env)
        return other

    def use_vectors(self, model_folder):
        self.env |= {"LIBRARIAN_VECTORS__ENABLED": "true", "LIBRARIAN_VECTORS__MODEL": str(model_folder)}

    def git(self, *arguments, author="Author One <one@example.com>", date="2024-01-01T12:00:00Z"):
        name, _, email = author.removesuffix(">").partition(" <")
        identity = {"NAME": name, "EMAIL": email, "DATE": date}
        env = {f"GIT_{who}_{key}": value for who in ("AUTHOR", "COMMITTER") for key, value in identity.items()}
        done = subprocess.run(["git", *arguments], cwd=self.root, env=os.environ | env, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode().strip()

    def write(self, files):
        """Text is dedented, bytes are written as they are, and None deletes."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
        return self

    def commit(self, files=None, message="Change things", **who):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, **who)
        return self.git("rev-parse", "HEAD")

    def run(self, *arguments, stdin=b""):
        """In this process, which is several times quicker than a new one."""
        out, err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8"), io.StringIO()
        with (
            self.environment(),
            contextlib.chdir(self.root),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
            mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin))),
        ):
            status = run(list(map(str, arguments)))
        out.flush()
        return Outcome(status, out.buffer.getvalue().decode(), err.getvalue())

    def start(self, *arguments, **options):
        """In a process of its own."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        return subprocess.Popen([*COMMAND, *map(str, arguments)], cwd=self.root, env=os.environ | self.env, **options)

    def json(self, *arguments, stdin=b""):
        outcome = self.run(*arguments, "--json", stdin=stdin)
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out)

    def results(self, *arguments):
        return self.json(*arguments)["results"]

    def refresh(self):
        return self.json("refresh")

    def rows(self, query):
        """Tuples from the published snapshot."""
        with open_snapshot(self.repository) as snapshot:
            return snapshot.db.tuples(query)

    def column(self, query):
        return [row[0] for row in self.rows(query)]

    def tables(self):
        """Every table's rows, in order, apart from the log."""
        with open_snapshot(self.repository) as snapshot:
            names = [name for name in snapshot.db.tables() if name != "build_log"]
            return {name: snapshot.db.tuples(f'SELECT * FROM "{name}" ORDER BY ALL') for name in names}

    @contextlib.contextmanager
    def kept_open(self):
        """For a shared fixture. DuckDB reuses a database that is open, which halves the cost of a small query."""
        with open_snapshot(self.repository) as snapshot:
            snapshot.db.tables()
            yield self

    def environment(self):
        return mock.patch.dict(os.environ, self.env)

    @property
    def repository(self):
        with self.environment():
            home = Home.from_environment()
            home.settings  # noqa: B018 (read while this project's variables are set)
            return checkouts.find(home, str(self.root))
