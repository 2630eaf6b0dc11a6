"""`librarian feedback`."""

from librarian.api.admin import Admin
from librarian.cli.command import always_fresh
from librarian.features.feedback.text import write_feedback

command = always_fresh(Admin.feedback, write_feedback)
