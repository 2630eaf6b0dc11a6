"""`librarian references`."""

from librarian.api.admin import Admin
from librarian.cli.command import command_for
from librarian.features.code.text import write_references

command = command_for(Admin.references, write_references)
