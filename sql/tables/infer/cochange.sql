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
    SELECT path, count(*) AS changes, sum(weight) AS total, row_number() OVER (ORDER BY path) AS file FROM edits GROUP BY path
),
-- Numbers are grouped and sorted far sooner than paths.
numbered AS (
    SELECT position, file, hash(path_then) AS name_then, weight FROM edits JOIN totals USING (path)
),
pairs AS (
    SELECT one.file, other.file AS other_file, count(*) AS together, sum(one.weight) AS weight, max(position) AS position
    FROM numbered AS one JOIN numbered AS other USING (position)
    WHERE one.name_then != other.name_then  -- The halves of a split file share a past, in which they were one.
    GROUP BY one.file, other.file
    QUALIFY row_number() OVER (PARTITION BY one.file ORDER BY sum(one.weight) DESC, other.file) <= 50
)
SELECT
    path,
    other_path,
    together::INTEGER AS together,  -- Commits that changed both
    changes::INTEGER AS changes,  -- Commits that changed `path`
    weight::DOUBLE AS weight,  -- `together`, with each commit weighted by recency
    round(weight / total, 4) AS share,  -- Of the changes to `path`, weighted likewise
    commit AS last_commit
FROM pairs
JOIN totals USING (file)
JOIN (SELECT file AS other_file, path AS other_path FROM totals) USING (other_file)
JOIN (SELECT DISTINCT position, commit FROM edits) USING (position)
ORDER BY file, other_file
