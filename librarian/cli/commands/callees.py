"""`librarian callees`."""

from librarian.api.admin import Admin
from librarian.cli.command import command_for
from librarian.features.code.text import write_callees

command = command_for(Admin.callees, write_callees)
