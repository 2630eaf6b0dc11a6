SELECT commit, path, files, age_days
FROM file_history
WHERE commit IN (SELECT unnest(string_split($commits, ' '))) AND is_edit AND NOT is_bot
