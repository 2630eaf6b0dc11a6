-- stage: infer
-- domain: history
-- description: For each file, the 50 others that most often change with it. Bulk commits and bots are left out.
-- reads: file_history
WITH edits AS (
    SELECT position, commit, path, path_then, recency(age_days) AS weight
    FROM file_history
    WHERE is_edit AND NOT is_bulk AND NOT is_bot
),
totals AS (
    SELECT path, count(*) AS changes, sum(weight) AS total FROM edits GROUP BY path
),
pairs AS (
    SELECT one.path, other.path AS other_path, count(*) AS together, sum(one.weight) AS weight, max(position) AS position
    FROM edits AS one JOIN edits AS other USING (position)
    WHERE one.path_then != other.path_then  -- The halves of a split file share a past, in which they were one.
    GROUP BY one.path, other.path
    QUALIFY row_number() OVER (PARTITION BY one.path ORDER BY sum(one.weight) DESC, other.path) <= 50
)
SELECT
    path,
    other_path,
    together::INTEGER AS together,  -- Commits that changed both
    changes::INTEGER AS changes,  -- Commits that changed `path`
    weight::DOUBLE AS weight,  -- `together`, with each commit weighted by recency
    round(weight / total, 4) AS share,  -- Of the changes to `path`, weighted likewise
    commit AS last_commit
FROM pairs JOIN totals USING (path) JOIN (SELECT DISTINCT position, commit FROM edits) USING (position)
ORDER BY path, other_path
