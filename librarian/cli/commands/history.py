"""`librarian history`."""

from librarian.api.admin import Admin
from librarian.cli.command import command_for
from librarian.features.history.text import write_commits

command = command_for(Admin.history, write_commits)
