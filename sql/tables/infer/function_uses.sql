-- stage: infer
-- domain: relationships
-- description: What makes a function run, other than a resolved call: it is passed or read as a value, requested through
--   its route, run by a framework or nested in another function. In Python, classes and variables pass such uses on. It
--   omits line numbers, so moving code does not change it.
-- reads: resolutions, entity_facts, route_clients, routes, framework_links, file_roles
WITH functions AS (
    SELECT id, parent FROM entity_facts WHERE complexity > 0
),
python AS MATERIALIZED (
    SELECT id, name, kind, path, parent
    FROM entity_facts SEMI JOIN (FROM file_roles WHERE ends_with(path, '.py') AND role <> 'test') USING (path)
),
members AS (
    FROM python WHERE parent IN (SELECT id FROM python WHERE kind = 'class')
),
in_python AS NOT MATERIALIZED (
    SELECT path, source, kind, name, target, rule, type FROM resolutions WHERE ends_with(path, '.py')
),
-- A link or a redirect to a route does not request it, unless it is a test that makes the link.
requested AS (
    SELECT client, handler, runs, framework
    FROM route_clients JOIN file_roles USING (path) JOIN routes USING (method, url, handler)
    WHERE NOT is_link OR role = 'test'
),
-- An ORM's results have no known type. A method's name of several words, which no other has, is evidence enough.
only_methods AS (
    SELECT name, min(id) AS target FROM python WHERE kind = 'method' AND contains(trim(name, '_'), '_')
    GROUP BY name HAVING count(*) = 1
),
django_settings AS (
    SELECT path FROM python WHERE name IN ('ROOT_URLCONF', 'MIDDLEWARE') AND parent = path
)
SELECT source, target FROM resolutions WHERE kind = 'value' AND target IN (SELECT id FROM functions)
UNION
SELECT client, unnest([handler] || runs) FROM requested
UNION
SELECT source, target FROM framework_links WHERE rule <> 'template_name'
UNION
SELECT parent, id FROM functions WHERE parent IN (SELECT id FROM functions)
UNION
-- A form that is made or a table of plugins that is read.
SELECT source, target FROM in_python
WHERE kind IN ('value', 'called') AND target IN (SELECT id FROM python WHERE kind IN ('class', 'variable', 'constant'))
UNION
-- FastAPI makes what a handler's or a dependency's parameters are declared as.
SELECT source, target FROM in_python
WHERE kind = 'type' AND target IN (SELECT id FROM python WHERE kind IN ('class', 'variable', 'constant')) AND (
    source IN (SELECT unnest([handler] || runs) FROM requested WHERE framework = 'fastapi')
    OR (target IN (SELECT id FROM python WHERE kind <> 'class') AND EXISTS (FROM requested WHERE framework = 'fastapi'))
)
UNION
-- What a class names in its body, as in `form_class = SignupForm`, and what Python calls on its objects.
SELECT parent, id FROM members
WHERE kind IN ('field', 'class') AND id IN (SELECT source FROM in_python UNION ALL SELECT source FROM framework_links)
UNION
SELECT parent, id FROM members WHERE name IN ('__call__', '__enter__', '__exit__', '__post_init__', 'model_post_init')
UNION
SELECT source, target FROM in_python WHERE kind = 'extends' AND target IS NOT NULL
UNION
SELECT source, only_methods.target FROM in_python JOIN only_methods USING (name)
WHERE kind = 'call' AND rule IN ('unique_name', 'name_on_result', 'receiver_name', 'outside', 'unresolved')
UNION
SELECT source, target FROM framework_links WHERE rule = 'template_name' AND target IN (SELECT target FROM only_methods)
UNION
-- `cls.method()` is not among the dispatches.
SELECT target, source FROM in_python
WHERE kind = 'overrides' AND target IN (SELECT target FROM in_python WHERE rule = 'self' AND type IS NULL)
UNION
-- By the time of a request, Django has made its applications ready, and it runs what its settings name.
SELECT handler, path FROM (SELECT DISTINCT handler FROM requested WHERE framework = 'django'), (SELECT min(path) AS path FROM django_settings)
WHERE path IS NOT NULL
UNION
SELECT first, target FROM framework_links, (SELECT min(path) AS first FROM django_settings)
WHERE rule = 'hook' AND first IS NOT NULL
    AND (regexp_matches(source, '::(TEMPLATES|AUTHENTICATION_BACKENDS|REST_FRAMEWORK)$') OR ends_with(target, '.ready'))
