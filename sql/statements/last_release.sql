SELECT
    format('The last release is {}, of {}. Since then: {}', name, released_at::DATE, counted((SELECT count(*) FROM release_changes), 'changed file')) AS text,
    [commit_pointer(commit)] AS evidence
FROM releases SEMI JOIN last_release USING (name)
ORDER BY name
