"""Errors that a user can act on. Each message names the cause and what to do, in one or two lines."""


class LibrarianError(Exception):
    exit_status = 4


class BadInput(LibrarianError):
    exit_status = 2


class NewerFormat(LibrarianError):
    pass


class NotIndexed(LibrarianError):
    exit_status = 3
