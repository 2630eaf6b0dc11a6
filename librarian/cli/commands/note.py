"""`librarian note`."""

from librarian.api.admin import Admin
from librarian.cli.command import always_fresh
from librarian.features.notes.text import write_noted

command = always_fresh(Admin.note, write_noted)
