"""Storage under Librarian's home folder: databases, caches, the ledger and search indexes."""
