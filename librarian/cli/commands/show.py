"""`librarian show`."""

from librarian.api.admin import Admin
from librarian.cli.command import command_for
from librarian.features.show.text import write_definitions

command = command_for(Admin.show, write_definitions, without=["facts"])
