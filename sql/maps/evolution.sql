-- question: How has the code changed? Commits, authors, trend and hotspots, counted back from the head commit.
-- column subject: A file's path, or a component's id
-- column kind: file or component
-- column hotspot: Its rank by churn times size. 1 is the hottest of its kind
-- column commits: How many commits changed it
-- column last_quarter: Those in the 90 days before the head commit
-- column last_year: Those in the year before the head commit
-- column year_before: Those in the year before that
-- column trend: new, dormant, steady, rising or falling
-- column fixes: How many of its commits are fixes
-- column authors: How many people changed it
-- column first_on: The date of its first commit
-- column last_on: The date of its last commit
-- column first_release: The first release that had it
-- column last_release: The release of its last change, or NULL if that is not released
-- column former_paths: The paths that it had before renames
-- main: kind, hotspot, commits, last_year, trend
-- domain: history
-- evidence: History with renames followed, tags
-- reads: files, component_files, activity
-- gaps: history, releases
-- order: kind = 'component', hotspot, last_year DESC, commits DESC
WITH source AS (
    SELECT path, lines FROM files WHERE role = 'source' AND is_code
),
sizes AS (
    SELECT 'file' AS kind, path AS subject, lines AS source_lines FROM source
    UNION ALL
    SELECT 'component', component, sum(lines) FROM source JOIN component_files USING (path) GROUP BY component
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
    first_release,
    last_release,  -- NULL where its last change is not released yet
    former_paths,
    [commit_pointer(last_commit)] || if(first_commit = last_commit, [], [commit_pointer(first_commit)]) AS evidence,
    absent('The commits are counted from git, but which are fixes or bulk changes is judged by convention.') AS confidence,
    no_defeaters() AS defeaters
FROM activity
LEFT JOIN sizes USING (kind, subject)
