-- $names has each of today's files with each path that it has had, from one position up to another.
WITH names AS (
    SELECT unnest($names::JSON::STRUCT(file VARCHAR, path VARCHAR, "start" INTEGER, "end" INTEGER)[], recursive := true)
),
changes AS (
    SELECT
        commit, position, person, authored_at, files, is_bulk, is_bot, is_fix,
        -- Never negative, and never from a date beyond the commit's own landing: clocks are often wrong.
        greatest(0, date_diff('day', least(authored_at, committed_at), (
            SELECT committed_at FROM commits WHERE id = (SELECT arg_max(commit, position) FROM commit_facts)
        )))::INTEGER AS age_days,
        unnest(changes, recursive := true), generate_subscripts(changes, 1) AS number
    FROM commits JOIN commit_facts ON commit = id
),
followed AS (
    SELECT file, changes.*
    FROM changes JOIN names ON names.path = changes.path AND position >= "start" AND position < "end"
    WHERE status != 'D'
)
SELECT
    commit,
    followed.file AS path,  -- At HEAD
    followed.path AS path_then,
    status,  -- Git's letter: A, M, R or T
    is_edit,  -- False where only the name or the mode changed
    position,  -- This and the rest describe the commit, as in `commit_facts`
    person,
    authored_at,
    age_days,  -- Counted back from the head commit, not from today
    files, is_bulk, is_bot, is_fix
FROM followed
-- A commit may change a file under two of its names. The first counts.
ANTI JOIN (SELECT file, position, min(number) AS first FROM followed GROUP BY ALL HAVING count(*) > 1) AS twice
    ON twice.file = followed.file AND twice.position = followed.position AND number > first
ORDER BY followed.file, followed.position
