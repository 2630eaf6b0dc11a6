"""`librarian explain`."""

from librarian.api.admin import Admin
from librarian.cli.command import command_for
from librarian.features.ask.text import write_answer

command = command_for(Admin.explain, write_answer)
