"""The inputs of a build. Every table is a pure function of these."""

from enum import StrEnum


class Source(StrEnum):
    TREE = "tree"
    GIT = "git"  # HEAD, and how much of its history is here.
    REFS = "refs"  # Tags, branches and worktrees.
    SETTINGS = "settings"
    DOCUMENTS = "documents"  # The library and the review of the docs, which may be outside the tree or ignored.
    LEDGER = "ledger"
    DIALOGUE = "dialogue"  # The ledger's answers, ratings and corrections. A change in it makes nothing stale.
    VECTORS = "vectors"
