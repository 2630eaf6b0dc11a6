-- $order has the commits oldest first, each by its number in order of time. $pull_requests is in the same order.
WITH placed AS (
    SELECT
        unnest(from_json($order::VARCHAR, '["INTEGER"]')) AS number,
        unnest(from_json($pull_requests::VARCHAR, '["INTEGER"]')) AS pull_request,
        unnest(range(json_array_length($order)::BIGINT))::INTEGER AS position
),
ordered AS (
    SELECT id, position, pull_request
    FROM (SELECT id, row_number() OVER (ORDER BY committed_at, id) - 1 AS number FROM commits)
    JOIN placed USING (number)
),
known AS (
    SELECT id AS person, is_bot, unnest(signatures, recursive := true) FROM people
),
others AS (
    SELECT id, list(person ORDER BY place) AS coauthors, bool_and(is_bot) AS are_bots
    FROM (
        SELECT id, person, is_bot, min(place) AS place
        FROM (
            SELECT id, unnest(parsed.coauthors, recursive := true), generate_subscripts(parsed.coauthors, 1) AS place
            FROM commits
            WHERE len(parsed.coauthors) > 0
        )
        JOIN known USING (name, email)
        GROUP BY ALL
    )
    GROUP BY id
),
-- The commits that change the number of files, and those that may have edited most of them.
sized AS (
    SELECT id, added, $head_files + sum(deleted - added) OVER (ORDER BY position DESC) - (deleted - added) AS tree_files
    FROM (
        SELECT id, count(*) FILTER (status = 'A') AS added, count(*) FILTER (status = 'D') AS deleted
        FROM (SELECT id, unnest([change.status FOR change IN changes]) AS status FROM commits)
        GROUP BY id
        HAVING added + deleted > 0 OR count(*) >= $sweep_files
    )
    JOIN ordered USING (id)
)
SELECT
    id AS commit,
    position,  -- From 0 for the oldest. A parent comes before its children, and HEAD is last
    person,  -- An id in `people`
    [other FOR other IN coalesce(coauthors, []) IF other != person] AS coauthors,
    len(changes)::INTEGER AS files,
    -- Very large, listed in .git-blame-ignore-revs, a reformatting, or an edit of most of the tree
    files > $bulk_files OR id IN (SELECT unnest($ignored::JSON::VARCHAR[]))
        OR (coalesce(added, 0) = 0 AND (parsed.is_mechanical OR (files >= $sweep_files AND 2 * files > tree_files)))
        AS is_bulk,
    is_bot AND coalesce(are_bots, true) AS is_bot,  -- Its author and co-authors are all bots
    parsed.is_fix,  -- By its subject
    parsed.reverts,  -- A commit id, which may be abbreviated
    parsed.reason,  -- The paragraph of its body that says why
    parsed.issues,
    pull_request  -- The one whose merge or squash first brought it in
FROM commits
JOIN ordered USING (id)
JOIN known ON name = author_name AND email = author_email
LEFT JOIN others USING (id)
LEFT JOIN sized USING (id)
ORDER BY position DESC
