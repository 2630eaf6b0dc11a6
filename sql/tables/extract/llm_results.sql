-- stage: extract
-- domain: semantics
-- description: Each time that a model was asked about a subject: the statements kept and rejected, or why there were none.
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
