"""`librarian note`."""

from librarian.api.admin import Admin
from librarian.cli.command import command_for
from librarian.features.notes.text import write_noted

command = command_for(Admin.note, write_noted)
