"""Steps that read git history, comments and documents."""
