-- Each name and address, with its number of commits as author or co-author and the time of the last.
SELECT name, email, count(*), epoch_us(max(authored_at))
FROM (
    SELECT author_name AS name, author_email AS email, authored_at FROM commits
    UNION ALL
    SELECT unnest(parsed.coauthors, recursive := true), authored_at FROM commits
)
GROUP BY name, email
