"""`librarian callers`."""

from librarian.api.admin import Admin
from librarian.cli.command import command_for
from librarian.features.code.text import write_callers

command = command_for(Admin.callers, write_callers)
