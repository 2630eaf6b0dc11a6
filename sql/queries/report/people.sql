-- Co-authors count in both numbers of commits.
WITH recent AS (
    SELECT author AS id, count(*) AS last_year
    FROM commit_facts JOIN commits ON commits.id = commit, unnest([person] || coauthors) AS authors (author)
    WHERE len(parents) <= 1
        AND authored_at > (SELECT committed_at - INTERVAL 1 YEAR FROM commits JOIN head ON id = head.commit)
    GROUP BY author
)
SELECT
    name, email, coalesce(last_year, 0) AS last_year, commits, last_at::DATE AS last_on,
    count(recent.id) OVER () AS active_people, count(*) OVER () AS total
FROM people LEFT JOIN recent USING (id)
WHERE NOT is_bot
ORDER BY 3 DESC, commits DESC, id
LIMIT $most
