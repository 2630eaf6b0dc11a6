-- stage: infer
-- domain: tribal
-- description: The innermost class or function that contains each row of `comments`, or else its file.
-- reads: comments, entities
SELECT
    comments.path,
    comments.line,
    coalesce(arg_min(id, (entities.end_line - start_line, id)), comments.path) AS subject
FROM comments
LEFT JOIN entities ON entities.path = comments.path AND entities.kind != 'file'
    AND comments.line BETWEEN start_line AND entities.end_line
GROUP BY comments.path, comments.line
