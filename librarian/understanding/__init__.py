"""What a language model says of the code: asked with evidence, checked against it, and recorded in the ledger."""
