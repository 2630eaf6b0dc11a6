"""`docs`: the required documents, their review, and the documentation tier."""
