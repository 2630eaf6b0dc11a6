-- The latest focused commits by people, the oldest first.
WITH focused AS (
    SELECT position, commit, list(path ORDER BY path) AS paths
    FROM file_history
    WHERE is_edit AND NOT is_bulk AND NOT is_bot AND files <= $widest
    GROUP BY position, commit
    ORDER BY position DESC
    LIMIT $most
)
SELECT parents[1], paths FROM focused JOIN commits ON id = commit ORDER BY position
