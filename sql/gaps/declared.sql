-- categories: declared
-- reads: declared_sites
SELECT 'declared', 'medium', [path], format('{} cannot be read in full: {}.', path, min(name)), 'Correct it, then: librarian refresh'
FROM declared_sites
WHERE kind = 'unread'
GROUP BY path
