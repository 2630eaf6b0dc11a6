-- Who knows some files, other than their authors: the active first. A file that only its authors know, such as a new
-- one, stands for the others in its folder.
WITH wanted AS (
    SELECT unnest($paths::VARCHAR[]) AS path
),
humans AS (
    SELECT
        id AS person, name, email, last_at, list_contains($authors::VARCHAR[], lower(email)) AS is_author,
        last_at < max(last_at) OVER () - INTERVAL 365 DAY AS is_departed  -- As in the ownership map
    FROM people
),
known AS (
    SELECT path FROM authorship JOIN humans USING (person) WHERE NOT is_author
),
sources AS (
    SELECT path AS subject, path FROM wanted SEMI JOIN known USING (path)
    UNION ALL
    SELECT wanted.path, near.path
    FROM wanted ANTI JOIN known USING (path) JOIN file_roles AS near ON directory_of(near.path) = directory_of(wanted.path)
),
shares AS (
    SELECT
        subject, person, sum(knowledge)::DOUBLE / (sum(sum(knowledge)) OVER (PARTITION BY subject))::DOUBLE AS share,
        max(last_at) AS last_here_at
    FROM sources JOIN authorship USING (path)
    GROUP BY subject, person
)
SELECT
    name, email, round(sum(share::DECIMAL(18, 12)) / (SELECT count(*) FROM wanted), 3)::DOUBLE AS share,
    count(*)::INTEGER AS files, max(share) >= $expert_share AS is_expert, last_at, max(last_here_at) AS last_here_at, is_departed
FROM shares JOIN humans USING (person)
WHERE NOT is_author
GROUP BY person, name, email, last_at, is_departed
ORDER BY is_departed, is_expert DESC, sum(share::DECIMAL(18, 12)) DESC, person
LIMIT $most
