SELECT
    id, parents, epoch_us(committed_at), author_name, author_email, subject, body,
    len(changes),
    len([1 FOR change IN changes IF change.status = 'A']),
    len([1 FOR change IN changes IF change.status = 'D'])
FROM commits
