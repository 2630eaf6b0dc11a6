"""Reading a repository: its working tree and its history. Nothing here runs the repository's code."""
