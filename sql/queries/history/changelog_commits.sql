-- For each of $ids, the commit that wrote its changelog entry: itself, or else the first of its pull request to do so.
WITH wanted AS (
    SELECT commit, pull_request FROM commit_facts WHERE commit IN (SELECT unnest($ids::VARCHAR[]))
),
-- A pull request of many commits, such as the merge of a maintenance branch, has the entries of many changes.
siblings AS (
    SELECT commit AS source, pull_request, position
    FROM commit_facts
    WHERE pull_request IN (SELECT pull_request FROM wanted)
    QUALIFY count(*) OVER (PARTITION BY pull_request) <= 10
),
candidates AS (
    SELECT commit, commit AS source, -1 AS position FROM wanted
    UNION ALL
    SELECT commit, source, position FROM wanted JOIN siblings USING (pull_request)
)
SELECT commit, source, [change.path FOR change IN changes IF regexp_matches(change.path, $pattern, 'i')] AS paths
FROM candidates JOIN commits ON id = source
WHERE len(paths) > 0
QUALIFY row_number() OVER (PARTITION BY commit ORDER BY position) = 1
