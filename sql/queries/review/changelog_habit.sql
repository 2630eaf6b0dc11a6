-- Of the last 30 changes to some files, how many also wrote to each changelog. One that no person writes is left out.
-- Entries that are files of their own are deleted at each release, so those are counted from the commits.
WITH recent AS (
    SELECT DISTINCT commit, position FROM file_history
    WHERE path IN (SELECT unnest($paths::VARCHAR[])) AND is_edit AND NOT is_bulk AND NOT is_bot
    ORDER BY position DESC LIMIT 30
),
places AS (
    SELECT DISTINCT if(regexp_matches(path, '(?i)(changelogs?(\.d)?|newsfragments|\.changeset|release.?notes)/[^/]+$'), directory_of(path), path) AS place
    FROM (SELECT unnest($logs::VARCHAR[]) AS path)
),
written AS (
    SELECT id AS commit, unnest([change.path FOR change IN changes]) AS path FROM commits WHERE id IN (SELECT commit FROM recent)
)
SELECT place, count(DISTINCT commit) AS together, (SELECT count(*) FROM recent) AS changes
FROM places LEFT JOIN written ON place IN (path, directory_of(path))
GROUP BY place
HAVING together > 0 OR changes < 10
ORDER BY together DESC, length(place), place
