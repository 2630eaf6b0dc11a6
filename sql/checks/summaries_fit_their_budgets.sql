-- step: system_summary
-- blocking: no
-- description: There is one system summary of at most 500 tokens, and one summary per component of at most 200.
SELECT id, tokens FROM component_summaries WHERE (tokens BETWEEN 1 AND 200) IS NOT TRUE
UNION ALL
SELECT '.', max(tokens) FROM system_summary HAVING count(*) <> 1 OR (max(tokens) BETWEEN 1 AND 500) IS NOT TRUE
