"""A run's lease: a key in Redis that expires unless its worker renews it.

Only Redis's clock is used, so the machines' clocks need not agree. A run can be taken only once, and a lapsed lease
cannot be renewed, so a worker that resumes after a long pause finds out that it has lost the run.
"""

from enum import Enum

import redis

_TAKEN_SECONDS = 7 * 86400  # Longer than any run, or any message's wait in the queue.
_STOP = "stop"
_TAKE = """
if not redis.call('SET', KEYS[1], ARGV[1], 'NX', 'EX', ARGV[2]) then return 0 end
redis.call('SET', KEYS[2], 'held', 'EX', ARGV[3])
return 1
"""


class Lease(Enum):
    UNTAKEN = "no worker has taken it"
    HELD = "its lease is held"
    STOPPING = "its worker was told to stop it"
    LAPSED = "its lease has lapsed"


class Leases:
    def __init__(self, url: str, seconds: int) -> None:
        self.seconds = seconds
        self.renewal_seconds = seconds / 6  # Five renewals in a row may fail.
        wait = self.renewal_seconds
        self._redis = redis.Redis.from_url(url, decode_responses=True, socket_timeout=wait, socket_connect_timeout=wait)

    def take(self, run_id: str, worker: str) -> bool:
        return bool(self._redis.eval(_TAKE, 2, *_keys(run_id), worker, str(_TAKEN_SECONDS), str(self.seconds)))

    def renew(self, run_id: str) -> Lease:
        return _state(self._redis.getex(_keys(run_id)[1], ex=self.seconds))

    def ask_to_stop(self, run_id: str) -> bool:
        """Returns whether a worker holds the lease. If so, the worker sees the request at its next renewal."""
        return bool(self._redis.set(_keys(run_id)[1], _STOP, xx=True, keepttl=True))

    def read(self, run_id: str) -> tuple[Lease, str | None]:
        """Returns the lease's state, and the worker that took the run."""
        worker, value = self._redis.mget(_keys(run_id))
        return (_state(value), str(worker)) if worker else (Lease.UNTAKEN, None)


def _keys(run_id: str) -> tuple[str, str]:
    return f"librarian:taken:{run_id}", f"librarian:lease:{run_id}"


def _state(value: object) -> Lease:
    return Lease.LAPSED if value is None else Lease.STOPPING if value == _STOP else Lease.HELD
