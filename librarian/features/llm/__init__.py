"""Summaries from a language model: prompted with evidence, checked against it, and recorded in the ledger."""
