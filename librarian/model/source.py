"""What a build starts from. Every table is a pure function of these."""

from enum import StrEnum


class Source(StrEnum):
    TREE = "tree"
    GIT = "git"
    SETTINGS = "settings"
    LEDGER = "ledger"
    VECTORS = "vectors"
