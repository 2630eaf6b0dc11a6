-- question: What can be set? Each setting, with where it is defined, read, overridden and documented. Values that may be
--   secret are left out.
-- column subject: The setting's name
-- column kind: The kind of setting, such as an environment variable
-- column fallback: Its value where nothing overrides it, unless that may be secret
-- column example: Its value in an example file
-- column defined: The places that define it
-- column read: The places that read it
-- column overridden: The places that override it
-- column documented: The places in the docs that mention it
-- main: kind, fallback, read
-- domain: structure
-- evidence: Reads in code and through helpers, schemas, settings classes, .env files, Compose, Dockerfiles, Kubernetes, Helm,
--   properties, TOML and YAML
-- reads: setting_places, file_roles
-- gaps: declared, language, patterns
-- order: regexp_full_match(subject, '(?i)HOME(DRIVE|PATH)?|USER(PROFILE|NAME)?|XDG_\w+|(LOCAL)?APPDATA|PATH|PWD|SHELL|TERM|LANG|TE?MP(DIR)?|CI'),
--   len(read) + len(defined) = 0, NOT list_contains([one.severity FOR one IN defeaters], 'medium'),
--   is_aside(evidence[1].path), len(read) = 0, kind, least(len(read), 5) + least(len(defined), 1) + least(len(documented), 2) DESC, len(read) DESC
WITH settings AS (
    SELECT
        name,
        min(category) AS kind,
        -- What the code falls back on comes first, and what holds everywhere before a profile.
        first(value ORDER BY NOT is_code, is_aside(path), length(parse_filename(path)), path, line, value)
            FILTER (value IS NOT NULL AND operation <> 'override' AND NOT is_example) AS value,
        first(value ORDER BY path, line) FILTER (value IS NOT NULL AND is_example) AS example,
        list(place ORDER BY path, line) FILTER (operation = 'define') AS defined,
        list(place ORDER BY role = 'test', NOT is_code, path, line) FILTER (operation = 'read') AS read,
        list(place ORDER BY role = 'test', path, line) FILTER (operation = 'override') AS overridden,
        list(place ORDER BY path, line) FILTER (operation = 'mention' AND NOT is_history) AS documented,
        -- A settings class reads its own fields, whoever uses them.
        bool_or(operation = 'define' AND is_code) AS is_in_code,
        list(span(path, line, line) ORDER BY role = 'test', is_aside(path), list_position(['define', 'read', 'override'], operation),
            NOT is_code, NOT fills_key, value IS NULL, length(parse_filename(path)) * (NOT is_code)::INTEGER, path, line)[:20] AS evidence
    FROM (
        SELECT name, category, operation, path, line, max(value) AS value, is_code, role, path || ':' || line AS place,
            regexp_matches(path, '(^|/)(change|history|news|release)[^/]*(/|$)', 'i') AS is_history,
            operation = 'define' AND regexp_matches(path, '(?i)(^|[/.])(example|sample|template|dist)(\.\w+)?$') AND NOT is_code AS is_example,
            (path, line) IN (SELECT (path, line) FROM setting_places WHERE operation = 'define') AS fills_key
        FROM setting_places JOIN file_roles USING (path)
        GROUP BY ALL
    )
    GROUP BY name
)
SELECT
    name AS subject,
    kind,
    nullif(value, 'REDACTED') AS fallback,
    nullif(example, 'REDACTED') AS example,
    coalesce(defined, []) AS defined,
    coalesce(read, []) AS read,
    coalesce(overridden, []) AS overridden,
    coalesce(documented, []) AS documented,
    list_filter(evidence, lambda one, at_: list_position(evidence, one) = at_) AS evidence,
    by_pattern() AS confidence,
    -- A framework reads its own keys, and an image its own variables, so only what the project defines is doubted.
    defeater_if(
        read IS NULL AND defined IS NOT NULL AND kind = 'environment' AND NOT is_in_code
            AND NOT regexp_matches(name, '^(POSTGRES|MYSQL|MARIADB|MONGO_INITDB|COMPOSE|DOCKER|NODE|NX)_|^TZ$'),
        'contradiction', if(documented IS NULL, 'low', 'medium'), name,
        format('It is {}, but nothing that reads it was found.', if(documented IS NULL, 'defined', 'documented'))
    ) || defeater_if(
        read IS NULL AND defined IS NULL, 'coverage_gap', 'low', name, 'It is only set here. An image, a tool or a library may read it.'
    ) AS defeaters
FROM settings
