"""Steps that read manifests, patterns and policies."""
