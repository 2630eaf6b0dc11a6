-- question: How has the code changed? Commits, authors, trend and hotspots, counted back from the head commit.
-- domain: history
-- evidence: History with renames followed, tags
-- reads: files, component_files, file_history, releases
-- gaps: history, releases
-- order: kind = 'component', hotspot, last_year DESC, commits DESC
WITH own_files AS (
    SELECT path, lines, role = 'source' AND is_code AS is_source FROM files WHERE role NOT IN ('vendored', 'generated')
),
members AS (
    SELECT 'file' AS kind, path AS subject, * FROM own_files
    UNION ALL
    SELECT 'component', component, own_files.* FROM own_files JOIN component_files USING (path)
),
changes AS (
    SELECT DISTINCT
        kind, subject, position, commit, person, authored_at, age_days, is_fix,
        is_edit AND NOT is_bulk AND NOT is_bot AS counts
    FROM members JOIN file_history USING (path)
),
activity AS (
    SELECT
        kind, subject,
        count(*) FILTER (counts)::INTEGER AS commits,
        count(*) FILTER (counts AND age_days < 90)::INTEGER AS last_quarter,
        count(*) FILTER (counts AND age_days < 365)::INTEGER AS last_year,
        count(*) FILTER (counts AND age_days BETWEEN 365 AND 729)::INTEGER AS year_before,
        count(*) FILTER (counts AND is_fix)::INTEGER AS fixes,
        count(DISTINCT person) FILTER (counts)::INTEGER AS authors,
        sum(recency(age_days)) FILTER (counts)::DOUBLE AS churn,
        max(age_days) AS age_days,
        min(authored_at)::DATE AS first_on,
        max(authored_at)::DATE AS last_on,
        arg_min(commit, position) AS first_commit,
        arg_max(commit, position) AS last_commit
    FROM changes
    GROUP BY kind, subject
),
sizes AS (
    SELECT kind, subject, sum(lines) FILTER (is_source) AS source_lines FROM members GROUP BY ALL
),
former AS (
    SELECT 'file' AS kind, path AS subject, list(path_then ORDER BY position DESC, path_then) AS former_paths
    FROM (SELECT path, path_then, max(position) AS position FROM file_history WHERE path != path_then GROUP BY ALL)
    GROUP BY path
),
shipped AS (
    SELECT unnest(commits) AS commit, name FROM releases
)
SELECT
    subject,
    kind,
    -- Code that is both large and often changed, as Tornhill (2015) ranks it. 1 is the hottest of its kind.
    CASE WHEN source_lines > 0 AND last_year > 0 THEN row_number() OVER (
        PARTITION BY kind, source_lines > 0 AND last_year > 0 ORDER BY churn * source_lines DESC, subject
    ) END::INTEGER AS hotspot,
    commits, last_quarter, last_year, year_before,
    CASE
        WHEN age_days < 365 THEN 'new'
        WHEN last_year = 0 THEN 'dormant'
        -- Two standard deviations, were commits to come at random at one rate in both years.
        WHEN abs(last_year - year_before) <= 2 * sqrt(last_year + year_before) THEN 'steady'
        WHEN last_year > year_before THEN 'rising'
        ELSE 'falling'
    END AS trend,
    fixes, authors, first_on, last_on,
    first.name AS first_release,
    last.name AS last_release,  -- NULL where its last change is not released yet
    coalesce(former_paths, []) AS former_paths,
    [commit_pointer(last_commit)] || if(first_commit = last_commit, [], [commit_pointer(first_commit)]) AS evidence,
    absent('The commits are counted from git, but which are fixes or bulk changes is judged by convention.') AS confidence,
    no_defeaters() AS defeaters
FROM activity
JOIN sizes USING (kind, subject)
LEFT JOIN former USING (kind, subject)
LEFT JOIN shipped AS first ON first.commit = first_commit
LEFT JOIN shipped AS last ON last.commit = last_commit
