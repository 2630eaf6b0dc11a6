SELECT format('{}: {} in the last year, {} in all, by {}', subject, counted(last_year, 'commit'), commits, counted(authors, 'author')) AS text, [whole_file(subject)] AS evidence
FROM evolution
WHERE kind = 'file' AND subject IN (FROM scope_files) AND last_year > 0
ORDER BY last_year DESC, commits DESC, subject
