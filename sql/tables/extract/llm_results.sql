-- stage: extract
-- domain: semantics
-- description: Each LLM result for a subject: its accepted and rejected statements, or why it has none.
-- reads: ledger
SELECT number, its.kind, subject, its.paths, len(its.statements)::INTEGER AS statements, its.rejected, its.problem
FROM (
    SELECT number, subject, from_json(body, '{
        "kind": "VARCHAR", "paths": ["VARCHAR"], "statements": [{"section": "VARCHAR"}],
        "rejected": [{"statement": "VARCHAR", "reason": "VARCHAR"}], "problem": "VARCHAR"
    }') AS its
    FROM ledger
    WHERE kind = 'llm_result'
)
