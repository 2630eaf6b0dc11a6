-- The ids of each shard's commits, the newest shard first.
SELECT string_agg(id, ' ' ORDER BY number)
FROM (
    SELECT id, row_number() OVER (ORDER BY committed_at, id DESC) AS number, count(*) OVER () AS total
    FROM commits
    WHERE len(changes) BETWEEN 1 AND $most_files
)
WHERE number > total - $most_commits
GROUP BY number // $shard_size
ORDER BY min(number) DESC
