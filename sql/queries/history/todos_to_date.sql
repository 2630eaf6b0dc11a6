-- The first $most in source files, by urgency, with the last commit of each file.
WITH todos AS (
    SELECT path, text
    FROM comments JOIN file_roles USING (path)
    WHERE kind = 'todo' AND is_source AND text <> ''
        AND path NOT IN (SELECT path FROM file_history JOIN commits ON id = commit WHERE len(unread) > 0)
    GROUP BY path, text
    ORDER BY NOT bool_or(marker = 'FIXME'), NOT bool_or(marker = 'TODO'), path, text
    LIMIT $most
),
versions AS (
    SELECT path, arg_max(commit, position) AS last, count(*) AS versions
    FROM file_history
    WHERE path IN (SELECT path FROM todos)
    GROUP BY path
)
SELECT path, list(text ORDER BY text), last, versions FROM todos JOIN versions USING (path) GROUP BY ALL
