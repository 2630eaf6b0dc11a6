-- missing: No log, metric, span or alert was found in this code.
-- action: Log its failures, so that the next one leaves a trace
-- gaps: traces
SELECT format('{}: {}', concat_ws(' ', level, kind), what) AS text, evidence[:1] AS evidence
FROM observability
WHERE kind NOT LIKE 'silent%' AND (kind = 'alert' OR file_of(subject) IN (FROM scope_files))
ORDER BY kind <> 'alert', subject NOT IN (FROM scope_entities), regexp_matches(level, 'err|exc|crit|fatal') IS NOT TRUE, subject, what, evidence
