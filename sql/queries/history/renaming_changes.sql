-- The changes that decide which file a path leads to: see `renames.follow`.
WITH changes AS (
    SELECT id AS commit, unnest(changes, recursive := true)
    FROM commits
    WHERE list_has_any([change.status FOR change IN changes], ['A', 'R'])
)
SELECT position, status, path, old_path
FROM changes JOIN commit_facts USING (commit)
WHERE path IN (SELECT unnest([path, old_path]) FROM changes WHERE old_path IS NOT NULL)
ORDER BY position, path
