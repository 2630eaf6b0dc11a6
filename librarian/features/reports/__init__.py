"""`ingest`: coverage, test results, findings, traces, profiles and issues from other tools."""
