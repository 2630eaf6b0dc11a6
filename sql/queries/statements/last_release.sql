SELECT
    format('The last release is {}, of {}', name, released_at::DATE) || (
        SELECT if(bool_or(status = 'X'), '', '. Since then: ' || counted(count(*), 'changed file')) FROM release_changes
    ) AS text,
    [commit_pointer(commit)] AS evidence
FROM releases SEMI JOIN last_release USING (name)
ORDER BY name
