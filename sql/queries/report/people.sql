WITH recent AS (
    SELECT person AS id, count(*) AS last_year
    FROM commit_facts JOIN commits ON commits.id = commit
    WHERE len(parents) <= 1
        AND authored_at > (SELECT committed_at - INTERVAL 1 YEAR FROM commits JOIN head ON id = head.commit)
    GROUP BY person
)
SELECT
    name, email, coalesce(last_year, 0) AS last_year, commits, last_at::DATE AS last_on,
    count(recent.id) OVER () AS active_people, count(*) OVER () AS total
FROM people LEFT JOIN recent USING (id)
WHERE NOT is_bot
ORDER BY 3 DESC, commits DESC, id
LIMIT $most
