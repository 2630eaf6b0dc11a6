"""Opens the repository that a command is about."""

from librarian.api.admin import Admin
from librarian.progress import say
from librarian.repositories import checkouts
from librarian.repositories.opening import CatchUp, Reader, find_or_register
from librarian.store.home import Home


def opened(repo: str | None, no_refresh: bool = False, *, register: bool = False, fresh: bool = False) -> Admin:
    """`register` takes in a repository that is new. `fresh` builds a missing index, and waits for another build."""
    catch_up = CatchUp.ALWAYS if fresh else CatchUp.NEVER if no_refresh else CatchUp.IF_FREE
    find = find_or_register if register else checkouts.find
    return Admin(Reader(find(Home.from_environment(), repo, say), say, catch_up))
