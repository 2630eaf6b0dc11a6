"""`eval`: measures answers against a repository's own history."""
