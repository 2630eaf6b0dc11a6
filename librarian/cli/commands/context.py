"""`librarian context`."""

from librarian.api.admin import Admin
from librarian.cli.command import command_for
from librarian.features.context.text import write_context

command = command_for(Admin.context, write_context, footer=False)
