-- The files of the commits that have this scope. Each commit is shared among its files.
WITH scoped AS (
    SELECT id
    FROM (SELECT id, lower(subject) AS subject FROM commits)
    WHERE starts_with(subject, $scope || ':') OR starts_with(subject, '[' || $scope || ']')
        OR contains(subject, '(' || $scope || '):')
)
SELECT path, sum((recency(age_days, half_life_days := $half_life_days) / sqrt(files))::DECIMAL(18, 9))::DOUBLE
FROM file_history
WHERE commit IN (FROM scoped) AND is_edit AND NOT is_bulk AND NOT is_bot
GROUP BY path
