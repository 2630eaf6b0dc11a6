-- The lines outside tests that use any of some entities, with their code. Guesses among namesakes are left out.
WITH uses AS (
    SELECT DISTINCT path, unnest(resolutions.lines) AS line, target
    FROM resolutions JOIN files USING (path)
    WHERE target IN (SELECT unnest($targets::VARCHAR[])) AND list_contains($kinds::VARCHAR[], kind) AND role <> 'test'
        AND coalesce(rule, '') NOT IN ('shared_name', 'ambiguous')
),
texts AS (
    SELECT path, string_split(text, chr(10)) AS lines FROM contents WHERE path IN (SELECT path FROM uses)
)
SELECT path, line, target, coalesce(lines[line][:200], '')
FROM uses JOIN texts USING (path)
ORDER BY ALL
