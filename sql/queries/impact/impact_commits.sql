-- The latest focused commits by people, the oldest first: at least $most. The start moves by steps of a thousand, so
-- that a new commit does not change the past of the others. A sitting is one person's work in a span of two days.
WITH edits AS (
    SELECT position, commit, person, authored_at, path
    FROM file_history
    WHERE is_edit AND NOT is_bulk AND NOT is_bot AND files <= $widest
),
latest AS (
    SELECT position FROM (SELECT DISTINCT position FROM edits)
    QUALIFY row_number() OVER (ORDER BY position) > count(*) OVER () // 1000 * 1000 - $most
),
focused AS (
    SELECT
        position, commit, format('{} {}', person, epoch(authored_at)::BIGINT // (2 * 86400)) AS sitting,
        list_sort(list(path)) AS paths
    FROM edits SEMI JOIN latest USING (position)
    GROUP BY position, commit, person, authored_at
)
SELECT position, commit, parents[1], sitting, paths FROM focused JOIN commits ON id = commit ORDER BY position
