-- A subject that came before, as after a cherry-pick, would be found by its own words in the history.
SELECT id, subject, body, list_sort([coalesce(change.old_path, change.path) FOR change IN changes IF change.status <> 'A']) AS paths
FROM commits JOIN commit_facts ON commit = id
QUALIFY count(*) OVER (PARTITION BY subject) = 1
    AND NOT is_bulk AND NOT is_bot AND reverts IS NULL
    AND len(paths) BETWEEN 1 AND $most_files
    AND len(string_split(subject, ' ')) >= $fewest_words
