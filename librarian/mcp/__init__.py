"""`librarian mcp`: the queries as tools for coding agents."""
