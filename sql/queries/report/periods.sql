WITH own AS (
    SELECT person, is_fix, authored_at
    FROM commit_facts JOIN commits ON id = commit
    WHERE NOT is_bot AND len(parents) <= 1
),
scale AS (
    -- A few wrong clocks must not stretch the axis.
    SELECT
        quantile_disc(authored_at, 0.001) AS earliest,
        quantile_disc(authored_at, 0.999) + INTERVAL 1 YEAR AS latest,
        CASE
            WHEN date_diff('year', earliest, latest) > 9 THEN 'quarter'
            WHEN date_diff('month', earliest, latest) > 18 THEN 'month'
            ELSE 'week'
        END AS unit
    FROM own
),
dated AS (
    SELECT *, date_trunc(unit, authored_at)::DATE AS period, min(period) OVER (PARTITION BY person) AS first_period
    FROM own, scale
    WHERE authored_at BETWEEN earliest - INTERVAL 1 YEAR AND latest
)
SELECT
    unit, period, count(*) FILTER (is_fix) AS fixes, count(*) FILTER (NOT is_fix) AS others,
    count(DISTINCT person) FILTER (period = first_period) AS first_time,
    count(DISTINCT person) FILTER (period > first_period) AS "returning"
FROM dated
GROUP BY ALL
ORDER BY period
