-- question: What can be set? Each setting, with where it is defined, read, overridden and documented. Values that may be
--   secret are left out.
-- domain: structure
-- evidence: Reads in code, settings classes, .env files, Compose, Dockerfiles, Kubernetes, Helm, properties, TOML and YAML
-- reads: sites, declared_sites, entities, resolutions, file_roles
-- gaps: declared, language, patterns
-- order: len(read) = 0 AND len(defeaters) = 0, len(defeaters) = 0,
--   regexp_full_match(subject, '(?i)HOME(DRIVE|PATH)?|USER(PROFILE|NAME)?|XDG_\w+|(LOCAL)?APPDATA|PATH|PWD|SHELL|TERM|LANG|TE?MP(DIR)?|CI'),
--   len(read) + len(defined) + len(overridden) DESC
WITH in_code AS (
    SELECT * FROM sites JOIN file_roles USING (path) WHERE kind = 'setting' AND role IN ('source', 'config')
),
-- A settings class reads each of its fields from the environment, under its prefix.
fields AS (
    SELECT in_code.*, upper(coalesce(prefix, '') || in_code.name) AS setting
    FROM in_code JOIN entities ON id = owner
    LEFT JOIN (
        SELECT regexp_replace(parent, '\.Config$', '') AS parent, min(regexp_extract(signature, 'env_prefix\s*=\s*["''](\w*)', 1)) AS prefix
        FROM entities WHERE name IN ('model_config', 'env_prefix') GROUP BY ALL
    ) USING (parent)
    WHERE category = 'field' AND in_code.name <> 'model_config'
),
places AS (
    SELECT name, category, operation, path, line, parts['default'][1] AS value
    FROM in_code
    WHERE category IN ('environment', 'key', '') AND name <> '' AND NOT contains(name, '${')
    UNION ALL
    SELECT regexp_extract(name, '^\$\{([^:}]*)', 1), 'key', operation, path, line, nullif(regexp_extract(name, ':([^}]*)', 1), '')
    FROM in_code
    WHERE category = 'placeholder'
    UNION ALL
    SELECT setting, 'environment', 'define', path, line, parts['default'][1] FROM fields
    UNION ALL
    SELECT setting, 'environment', 'read', resolutions.path, lines[1], NULL
    FROM fields JOIN resolutions ON target = owner
    UNION ALL
    SELECT name, '', operation, path, line, NULL
    FROM sites JOIN file_roles USING (path)
    WHERE kind = 'setting' AND role = 'test' AND operation = 'read'
    UNION ALL
    SELECT name, 'key', 'define', path, line, regexp_replace(signature, '^[^=]*=\s*', '')
    FROM entities
    WHERE kind IN ('constant', 'field') AND name IN (SELECT name FROM in_code WHERE category = 'key')
        AND regexp_matches(path, '(^|/)(settings|config)(/\w+)?\.py$') AND id NOT IN (SELECT owner FROM fields)
    UNION ALL
    SELECT name, category, operation, path, line, parts['default'][1] FROM declared_sites WHERE kind = 'setting'
),
settings AS (
    SELECT
        name,
        min(category) FILTER (category <> '') AS kind,
        -- What the code falls back on comes before what an example suggests.
        first(value ORDER BY NOT is_code, path, line, value) FILTER (value IS NOT NULL AND operation <> 'override') AS value,
        list(place ORDER BY path, line) FILTER (operation = 'define') AS defined,
        list(place ORDER BY role = 'test', operation DESC, path, line) FILTER (operation IN ('read', 'expand')) AS read,
        list(place ORDER BY path, line) FILTER (operation = 'override') AS overridden,
        list(place ORDER BY path, line) FILTER (operation = 'mention' AND NOT is_history) AS documented,
        list(span(path, line, line) ORDER BY list_position(['define', 'read', 'override'], operation), NOT is_code, path, line)[:20]
            AS evidence
    FROM (
        SELECT DISTINCT places.*, is_code, role, path || ':' || line AS place,
            regexp_matches(path, '(^|/)(change|history|news|release)[^/]*(/|$)', 'i') AS is_history
        FROM places JOIN file_roles USING (path)
    )
    GROUP BY name
    -- Scripts, pages and tests are full of names that look like settings, so they only add to one that is known.
    HAVING kind IS NOT NULL
)
SELECT
    name AS subject,
    kind,
    CASE
        WHEN regexp_matches(name, 'pass|pwd|secret|token$|key$|credential|dsn$|salt', 'i') OR contains(value, 'REDACTED') THEN NULL
        WHEN value IN ('${None}', '${null}', '${nil}') THEN NULL
        ELSE regexp_replace(value, '^\$\{([^{}]*)\}$', '\1')
    END AS fallback,
    coalesce(defined, []) AS defined,
    coalesce(read, []) AS read,
    coalesce(overridden, []) AS overridden,
    coalesce(documented, []) AS documented,
    evidence,
    by_pattern() AS confidence,
    -- A framework reads its own keys, and an image its own variables, so only what the project defines is doubted.
    defeater_if(
        read IS NULL AND defined IS NOT NULL AND kind = 'environment', 'contradiction', if(documented IS NULL, 'low', 'medium'), name,
        format('It is {}, but nothing that reads it was found.', if(documented IS NULL, 'defined', 'documented'))
    ) AS defeaters
FROM settings
