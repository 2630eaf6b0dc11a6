"""`search`: a query is parsed, looked up, turned into signals, and ranked by their weighted sum."""
