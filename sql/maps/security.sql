-- question: Where could it be attacked? Unsafe settings, dangerous calls and the entry points that reach them, routes and
--   their guards, secrets by place and kind, and what scanners reported. A row is a place to look, not a vulnerability.
-- column subject: The function, file or package to look at
-- column kind: unsafe setting, dangerous call, route, secret, advisory or finding
-- column what: The setting, call, route, kind of secret, or scanner's message
-- column severity: As a scanner reported it
-- column guards: The checks found on a route
-- column reached_from: The entry points that reach a dangerous call
-- column role: Where it is, such as in source, test, example or development files
-- main: kind, what, severity, guards
-- domain: risk
-- evidence: Routes, settings and their defaults, patterns, the call graph, masked secrets; imported SARIF and OSV reports
-- reads: routes, sites, setting_places, flows, contents, file_roles, findings, advisories
-- gaps: advisories, findings, reports, framework, language, patterns
-- order: role IN ('test', 'docs', 'example', 'development', 'vendored'), coalesce(severity NOT IN ('critical', 'high'), true),
--   kind = 'route' AND (len(guards) > 0 OR regexp_matches(what, '^(GET|HEAD|OPTIONS) ')), len(guards) > 0,
--   (row_number() OVER (
--     PARTITION BY role, kind, if(kind = 'route', len(guards) > 0 OR regexp_matches(what, '^(GET|HEAD|OPTIONS) '), NULL),
--       if(kind IN ('unsafe setting', 'dangerous call') OR regexp_full_match(what, '\w+_(key|token)'), split_part(what, ':', 1), '')
--     ORDER BY len(reached_from) = 0, what, subject, evidence
--   ) - 1) // if(regexp_matches(what, '^weak hash|innerHTML|^(secret|password|environment_value)$'), 1, 4),
--   CASE
--     WHEN kind = 'unsafe setting' THEN if(starts_with(what, 'CSRF'), 2, 0) WHEN starts_with(what, 'weak hash') THEN 7
--     WHEN len(reached_from) > 0 THEN 1 WHEN kind = 'secret' THEN if(regexp_matches(what, '_(key|token)$'), 1, 6)
--     WHEN kind = 'dangerous call' THEN 5 WHEN kind = 'route' THEN 5 ELSE 4
--   END, kind, what
WITH exposed AS (
    SELECT
        handler AS subject, 'route' AS kind, method || ' ' || url AS what, guards, path, [span(path, line, end_line)] AS evidence,
        by_pattern() AS confidence,
        defeater_if(
            len(guards) = 0, 'coverage_gap', 'medium', handler,
            'No guard was found. One in the handler, in global settings or in a gateway would not be seen.'
        ) AS defeaters
    FROM routes
),
dangerous AS (
    SELECT
        owner AS subject, 'dangerous call' AS kind, category || ': ' || code AS what, reached_from, path,
        [span(path, line, end_line)] AS evidence, by_pattern() AS confidence
    FROM sites
    LEFT JOIN (
        SELECT sink_path AS path, sink_line AS line, effect[len('danger: ') + 1:] AS category,
            list(DISTINCT name ORDER BY name) AS reached_from
        FROM flows WHERE is_entry AND kind <> 'thread' AND starts_with(effect, 'danger') GROUP BY ALL
    ) USING (path, line, category)
    WHERE kind = 'danger'
),
-- Whole names, without regard to case.
unsafe_values (category, name_pattern, value_pattern) AS (VALUES
    ('debug on', '(\w+_)?DEBUG|spring\.h2\.console\.enabled', 'true|1|on|yes'),
    ('debug on', 'server\.error\.include-stacktrace', 'always'),
    ('every management endpoint exposed', 'management\.endpoints\.web\.exposure\.include', '\*'),
    ('default secret', '(\w+[_.:])?(SECRET_KEY(_BASE)?|(ADMIN|SUPERUSER)[_.:]PASSWORD)|SECRET'
        || '|(.*[_.:])?(APP|AUTH|JWT|SESSION|COOKIE|CSRF|SIGNING|ENCRYPTION|NEXTAUTH)[_.:-]?(\w+[_-])?(SECRET|SALT)([_-]?KEY)?'
        || '|(\w+_)?(JWT|SIGNING|ENCRYPTION)_KEY|APP_KEY', 'REDACTED'),
    ('any host allowed', '(\w+_)?ALLOWED_HOSTS', '\W*\*\W*'),
    ('CORS for all', 'CORS_(ORIGIN_ALLOW_ALL|ALLOW_ALL_ORIGINS)', 'true'),
    ('CSRF check off', '\w*CSRF_ENABLED', 'false|0'),
    ('unverified TLS', 'NODE_TLS_REJECT_UNAUTHORIZED|.*(VERIFY[_.-](SSL|TLS|CERT\w*)|(SSL|TLS)[_.-]VERIFY)', 'false|0'),
    ('unverified TLS', '.*(SKIP[_.-]?(TLS[_.-]?)?VERIFY|(SSL|TLS)[_.-]INSECURE)', 'true|1')
),
unsafe AS (
    SELECT
        owner AS subject, 'unsafe setting' AS kind, path, [span(path, line, line)] AS evidence, by_pattern() AS confidence,
        format('{}: {} {}', unsafe_values.category, name, if(value = 'REDACTED', 'has a value in the repository', 'is ' || value)) AS what,
        defeater_if(true, 'coverage_gap', 'low', name, 'A deployment may set it otherwise.') AS defeaters
    FROM setting_places JOIN unsafe_values ON regexp_full_match(name, name_pattern, 'i') AND regexp_full_match(value, value_pattern, 'i')
    -- Those of other services sign nothing here.
    WHERE value IS NOT NULL AND NOT regexp_matches(name, '(?i)s3|aws|stripe|client|captcha|minio|oss|oauth|api')
    QUALIFY row_number() OVER (PARTITION BY path, name, unsafe_values.category ORDER BY line, owner, value) = 1
    UNION ALL BY NAME
    SELECT
        owner AS subject, 'unsafe setting' AS kind, path, [span(path, line, end_line)] AS evidence, by_pattern() AS confidence,
        format('{}: {}', category, if(regexp_matches(code, '^[\w.]+$'), code || ' on ' || split_part(owner, '::', -1), code)) AS what
    FROM sites
    WHERE kind = 'unsafe'
    QUALIFY row_number() OVER (PARTITION BY path, line, category ORDER BY length(code) DESC, code, owner, end_line) = 1
),
secrets AS (
    SELECT
        path AS subject, 'secret' AS kind, secret.kind AS what, path,
        list(span(path, secret.line, secret.line) ORDER BY secret.line) AS evidence,
        absent('It looks like a secret. Whether it is a real one is not checked.') AS confidence
    FROM (SELECT path, unnest(secrets) AS secret FROM contents) AS masked
    WHERE NOT EXISTS (SELECT 1 FROM unsafe WHERE unsafe.path = masked.path AND evidence[1].line = secret.line)
    GROUP BY path, secret.kind
),
reported AS (
    SELECT
        coalesce(path, package) AS subject, 'advisory' AS kind, severity, path, evidence, defeaters,
        format(
            '{} in {} {}{}: {}', id, package, version,
            if(len(fixed_in) > 0, ', fixed in ' || array_to_string(fixed_in, ' or '), ''), summary
        ) AS what,
        absent('A scanner reported it. Whether the flaw can be reached is not checked.') AS confidence
    FROM advisories
    UNION ALL BY NAME
    SELECT
        coalesce(path, '.') AS subject, 'finding' AS kind, path, evidence, defeaters,
        -- CVSS's bands.
        CASE
            WHEN security_severity >= 9 THEN 'critical' WHEN security_severity >= 7 THEN 'high'
            WHEN security_severity >= 4 THEN 'medium' WHEN security_severity > 0 THEN 'low'
        END AS severity,
        format('{} {}: {}', tool, rule, message) AS what,
        absent('A scanner reported it, and how often it is right is not measured.') AS confidence
    FROM findings
    WHERE is_security
)
SELECT
    subject, kind, what, severity, coalesce(guards, []) AS guards, coalesce(reached_from, []) AS reached_from,
    CASE
        WHEN role IN ('test', 'docs', 'vendored') THEN role
        WHEN regexp_matches(path, '(?i)(^|/)contrib/|[._-](example|sample|template|dist)(\.|$)|\.(\d|http|bru)$|postman')
            OR (is_aside(path) AND regexp_matches(path, '(^|/)(example|sample)')) THEN 'example'
        -- Passwords there are mostly dummies, and the checks are off on purpose. A provider's key is real anywhere.
        WHEN (kind <> 'secret' OR regexp_matches(what, 'password|^secret$|environment_value')) AND (is_aside(path) OR regexp_matches(
            path, '(?i)(^|[/._-])(dev|devel|development|local|test|testing|ci|e2e|fake|seeds?|seeders?|fixtures?)[/._-]|\.(dev|development|test)$'
                || '|(^|/)(makefile|justfile|dockerfile[^/]*|(docker-)?compose[^/]*)$'
        )) THEN 'development'
        ELSE role
    END AS role,
    evidence, confidence, coalesce(defeaters, no_defeaters()) AS defeaters
FROM (FROM exposed UNION ALL BY NAME FROM dangerous UNION ALL BY NAME FROM unsafe
    UNION ALL BY NAME FROM secrets UNION ALL BY NAME FROM reported)
LEFT JOIN file_roles USING (path)
WHERE kind NOT IN ('dangerous call', 'unsafe setting') OR file_roles.role NOT IN ('test', 'vendored')
