-- stage: infer
-- domain: history
-- description: How often each file and component has been changed and fixed. It omits sizes, so uncommitted edits do
--   not change it.
-- reads: file_roles, component_files, file_history, releases
WITH own_files AS (
    SELECT path FROM file_roles WHERE role NOT IN ('vendored', 'generated')
),
members AS (
    SELECT 'file' AS kind, path AS subject, path FROM own_files
    UNION ALL
    SELECT 'component', component, path FROM own_files JOIN component_files USING (path)
),
changes AS (
    SELECT DISTINCT
        kind, subject, position, commit, person, authored_at, age_days, is_fix,
        is_edit AND NOT is_bulk AND NOT is_bot AS counts
    FROM members JOIN file_history USING (path)
),
counted AS (
    SELECT
        kind, subject,
        count(*) FILTER (counts)::INTEGER AS commits,
        count(*) FILTER (counts AND age_days < 90)::INTEGER AS last_quarter,
        count(*) FILTER (counts AND age_days < 365)::INTEGER AS last_year,
        count(*) FILTER (counts AND age_days BETWEEN 365 AND 729)::INTEGER AS year_before,
        count(*) FILTER (counts AND is_fix)::INTEGER AS fixes,
        count(DISTINCT person) FILTER (counts)::INTEGER AS authors,
        sum(recency(age_days)) FILTER (counts)::DOUBLE AS churn,
        sum(recency(age_days)) FILTER (counts AND is_fix)::DOUBLE AS recent_fixes,
        arg_max(commit, (is_fix, position)) FILTER (counts) AS telling_commit,  -- Its last fix, or else its last change
        max(age_days) AS age_days,
        min(authored_at)::DATE AS first_on,
        coalesce(max(authored_at) FILTER (counts), max(authored_at))::DATE AS last_on,
        arg_min(commit, position) AS first_commit,
        arg_max(commit, (counts, position)) AS last_commit
    FROM changes
    GROUP BY kind, subject
),
former AS (
    SELECT 'file' AS kind, path AS subject, list(path_then ORDER BY position DESC, path_then) AS former_paths
    FROM (SELECT path, path_then, max(position) AS position FROM file_history WHERE path != path_then GROUP BY ALL)
    GROUP BY path
),
shipped AS (
    SELECT unnest(commits) AS commit, name FROM releases
)
SELECT counted.*, first.name AS first_release, last.name AS last_release, coalesce(former_paths, []) AS former_paths
FROM counted
LEFT JOIN former USING (kind, subject)
LEFT JOIN shipped AS first ON first.commit = first_commit
LEFT JOIN shipped AS last ON last.commit = last_commit
