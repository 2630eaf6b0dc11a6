-- missing: No migration was found, so how the schema is changed is unknown.
-- action: Keep changes to the schema as migration files in the repository
SELECT format('A migration, added on {}', min(authored_at)::DATE) AS text, [whole_file(path)] AS evidence
FROM file_history
WHERE regexp_matches(path, '(?i)(^|/)(migrations?|migrate|alembic/versions)/') AND NOT regexp_matches(path, '(?i)/(__init__|env|readme|script)\b')
GROUP BY path
ORDER BY min(position) DESC, path DESC
