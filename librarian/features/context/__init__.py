"""`overview` and `context`: summaries and source at four levels (system, component, entity, source)."""
