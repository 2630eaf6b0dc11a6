"""The command line: a thin front over queries and the pipeline."""
