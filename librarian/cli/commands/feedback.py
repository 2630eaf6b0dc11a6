"""`librarian feedback`."""

from librarian.api.admin import Admin
from librarian.cli.command import command_for
from librarian.features.feedback.text import write_feedback

command = command_for(Admin.feedback, write_feedback)
