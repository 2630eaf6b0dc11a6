-- `incoming` says which change of which commit belongs to which of today's paths.
INSERT INTO file_history
SELECT
    commit, incoming.path, change.path, change.status, change.is_edit, position, person, authored_at,
    -- Never negative, and never from a date beyond the commit's own landing: clocks are often wrong.
    greatest(0, date_diff('day', least(authored_at, committed_at), (
        SELECT arg_max(committed_at, position) FROM commits JOIN commit_facts ON commit = id
    ))),
    files, is_bulk, is_bot, is_fix
FROM (
    SELECT id AS commit, authored_at, committed_at, unnest(changes) AS change, generate_subscripts(changes, 1) AS number
    FROM commits
)
JOIN commit_facts USING (commit)
JOIN incoming USING (position, number)
ORDER BY incoming.path, position
