"""Sentences with evidence, and parsed questions. `ask`, `method` and `library ask` share them."""
