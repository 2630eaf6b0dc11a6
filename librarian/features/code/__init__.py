"""Files, definitions, the call graph and components: `callers`, `callees` and `references`."""
