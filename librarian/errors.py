"""Errors that a user can act on. Each message names the cause and what to do, in one or two lines."""


class LibrarianError(Exception):
    exit_status = 4


class BadInput(LibrarianError):
    exit_status = 2


class NewerFormat(LibrarianError):
    pass


class NotIndexed(LibrarianError):
    exit_status = 3

    @classmethod
    def of(cls, name: str, place: object) -> "NotIndexed":
        return cls(f"{name} has no index yet. Run: librarian index {place}")


class Damaged(LibrarianError):
    def __init__(self, cause: object) -> None:
        self.cause = str(cause).strip().partition("\n")[0]
        super().__init__(self.cause)

    def __str__(self) -> str:
        return f"The index cannot be read: {self.cause}\nTo repair it, run: librarian refresh"


def is_interrupt(error: BaseException) -> bool:
    """Ctrl-C comes out of a DuckDB call as a RuntimeError."""
    return isinstance(error, KeyboardInterrupt) or (type(error) is RuntimeError and str(error) == "Query interrupted")
