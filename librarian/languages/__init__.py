"""One engine that reads source files, and a folder of queries and rules for each language."""
