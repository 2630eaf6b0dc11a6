"""`ask` and `explain`: gather evidence for a question, and optionally have an LLM write the answer."""
