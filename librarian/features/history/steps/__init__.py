"""Steps that read git history, and what people wrote down about the code."""
