-- gaps: profiles, traces
SELECT
    format('{}: {}', name_of(subject), CASE kind
        WHEN 'profiled' THEN format('{:.0f}% of the profile in itself, {:.0f}% with its calls', 100 * self_share, 100 * total_share)
        WHEN 'traced' THEN format('{} takes {} ms at the 95th percentile', what, p95_ms)
        ELSE 'not measured; ' || what END) AS text,
    evidence[:1] AS evidence, defeaters
FROM performance, asked
WHERE kind <> 'benchmark' AND (is_whole OR subject IN (FROM scope_entities))
ORDER BY list_position(['profiled', 'traced', 'suspect'], kind), self_share DESC, p95_ms DESC, subject, what
