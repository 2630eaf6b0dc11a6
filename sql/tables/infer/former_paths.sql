-- stage: infer
-- domain: history
-- description: Each path that a commit deleted or renamed, with the last change to it.
-- reads: commits
SELECT
    old_path,
    regexp_extract(old_path, '[^/]*$') AS name,
    first(fate ORDER BY committed_at DESC, fate) AS fate
FROM (
    SELECT
        coalesce(change.old_path, change.path) AS old_path, committed_at,
        CASE change.status WHEN 'D' THEN format('Removed in {}.', id[:8]) ELSE format('Moved to {} in {}.', change.path, id[:8]) END AS fate
    FROM (SELECT id, committed_at, unnest(changes) AS change FROM commits)
    WHERE change.status IN ('D', 'R')
)
GROUP BY old_path
