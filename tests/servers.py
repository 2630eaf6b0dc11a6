"""Real Postgres and Redis on loopback, and ending a process with all that it started."""

import ctypes
import functools
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.system.test_up import eventually, family, processes

DEBIAN_FOLDERS = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)  # It keeps the server's off PATH.


def program(name):
    return shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, DEBIAN_FOLDERS)]))


def kill_family(process):
    """As when the machine dies: all are stopped first, so none can react to another's end."""
    doomed = set()
    while process.returncode is None and (new := family(process.pid) - doomed):
        doomed |= new
        _signal(new, signal.SIGSTOP)
    _signal(doomed, signal.SIGKILL)
    process.wait()
    eventually(lambda: not doomed & {pid for pid, _, _ in processes()})


def _signal(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def _ending_with_parent():
    """For when pytest itself is killed. 1 is Linux's PR_SET_PDEATHSIG."""
    return functools.partial(ctypes.CDLL(None).prctl, 1, signal.SIGKILL) if sys.platform == "linux" else None


@contextmanager
def running(command, log, **options):
    with open(log, "wb") as file:
        options |= {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file, "start_new_session": True}
        process = subprocess.Popen(list(map(str, command)), preexec_fn=_ending_with_parent(), **options)
    try:
        yield process
    finally:
        kill_family(process)


def wait_for_line(process, log, line):
    eventually(lambda: process.poll() is not None or line in log.read_text())
    assert process.poll() is None, log.read_text()


@contextmanager
def postgres(logs):
    """Yields its URL. It refuses to run as root, and another user cannot enter pytest's folders."""
    port, password, log = _free_port(), secrets.token_hex(), logs / "postgres.log"
    programs = Path(program("initdb")).resolve().parent
    with tempfile.TemporaryDirectory(prefix="librarian-postgres-") as name:
        folder, options = Path(name), {"cwd": name, "env": os.environ | {"LC_ALL": "C"}}
        (folder / "password").write_text(password)
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (folder, folder / "password"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        setup = ["--username=librarian", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-sync"]
        made = subprocess.run([programs / "initdb", *setup, "data"], capture_output=True, text=True, **options)
        assert made.returncode == 0, made.stderr
        settings = ["-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F"]
        with running([programs / "postgres", *settings], log, **options) as server:
            wait_for_line(server, log, "ready to accept connections")
            try:
                yield f"postgresql://librarian:{password}@127.0.0.1:{port}/postgres"
            finally:
                server.send_signal(signal.SIGQUIT)  # A kill would leave its shared memory behind.
                server.wait()


@contextmanager
def redis(logs):
    """Yields its URL."""
    port, password, log = _free_port(), secrets.token_hex(), logs / "redis.log"
    settings = ["--bind", "127.0.0.1", "--port", port, "--requirepass", password, "--save", ""]
    with running([program("redis-server"), *settings], log, cwd=logs) as server:
        wait_for_line(server, log, "Ready to accept connections")
        yield f"redis://:{password}@127.0.0.1:{port}/0"


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]
