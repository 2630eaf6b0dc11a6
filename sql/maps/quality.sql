-- question: Where is the technical debt? Functions that are complex, long, deeply nested, duplicated or unused, or have
--   old TODOs or linter findings. A file's or component's score is the share of its function lines with none of these.
-- column subject: A function, a file, a component, or `.` for the whole
-- column kind: The function's kind, or file, component or system
-- column score: The share of its function lines that have no issue
-- column issues: complex, long, deeply nested, copied, no known caller, old TODO or findings
-- column complexity: Cyclomatic. A parent has the highest of its functions
-- column lines: Its function lines
-- column nesting: The deepest nesting of blocks
-- column todos: How many TODO comments it has
-- column todo_days: The age of the oldest, at the head commit
-- column findings: The linter rules that it breaks, from imported reports
-- column copied_in: Up to five functions with the same body
-- column doubts: How many defeaters of medium severity its parts have
-- main: kind, score, issues, complexity
-- domain: quality
-- evidence: The syntax tree, the call graph, history; imported SARIF
-- reads: entities, file_roles, component_files, function_bodies, resolutions, inheritance, contents, files, comments,
--   todo_ages, file_history, findings
-- gaps: findings, reports, language, parsing
-- order: kind <> 'system', kind IN ('component', 'file'), kind = 'file', is_aside(subject) OR is_migration(subject),
--   score, len(issues) DESC, complexity DESC, lines DESC
WITH functions AS (
    SELECT
        id, name, kind, path, component, parent, language, visibility, line, start_line, end_line, complexity,
        -- Python's doc lies inside the function, and so what lies above is decorators.
        start_line < line AND (doc = '' OR language = 'python') AS is_decorated,
        greatest(1, end_line - line + 1 - if(language = 'python' AND doc <> '', len(string_split(doc, chr(10))), 0)) AS lines
    FROM entities JOIN file_roles USING (path) JOIN component_files USING (path)
    WHERE is_source AND complexity > 0
),
originals AS (
    SELECT body_digest, min(id, 6) AS ids, count(*) - 1 AS copies
    FROM function_bodies JOIN file_roles USING (path)
    WHERE is_source AND body_digest IS NOT NULL
    GROUP BY body_digest
    HAVING count(*) > 1
),
-- Only what is private: the callers of the rest may be anywhere. Hooks that are looked up by name have many definitions.
unreferenced AS (
    SELECT id, name, kind, path
    FROM functions
    WHERE visibility = 'private' AND kind <> 'constructor' AND NOT is_decorated
        AND name NOT IN ('main', 'init', '_') AND NOT ends_with(name, '__')
        AND path IN (SELECT path FROM files WHERE depth = 'resolved')
        AND parent NOT IN (SELECT id FROM entities WHERE kind NOT IN ('file', 'class', 'struct'))
        AND NOT (kind = 'method' AND parent = path AND language <> 'go')  -- Of an object that is passed on
        AND NOT contains(path, 'config/initializers/')  -- There Rails applications reopen their libraries' classes
        -- A base class from outside may call any method.
        AND parent NOT IN (SELECT source FROM inheritance WHERE target IS NULL AND kind = 'extends')
        AND name IN (SELECT name FROM entities WHERE complexity > 0 GROUP BY name HAVING count(*) = 1)
        AND id NOT IN (SELECT target FROM resolutions WHERE target IS NOT NULL)
        AND name NOT IN (SELECT name FROM resolutions WHERE rule = 'unresolved' AND name IS NOT NULL)
    -- Several that begin alike, such as `_print_Add` and `_print_Mul`, are found by a name that is put together.
    QUALIFY kind <> 'method' OR count(*) OVER (PARTITION BY kind, regexp_extract(name, '^_*[a-z]*')) < 3
),
uncalled AS (
    SELECT unreferenced.id, true AS is_uncalled
    FROM unreferenced JOIN contents USING (path) JOIN entities USING (id)
    -- Go's docs begin with the function's name.
    WHERE len(string_split(text, unreferenced.name)) - len(string_split(doc, unreferenced.name)) = 1
),
remarks AS (
    SELECT
        comments.path, line, NULL AS rule, age_days, no_defeaters() AS defeaters,
        if(todo_ages.commit IS NULL, [], [commit_pointer(todo_ages.commit)]) AS evidence
    FROM comments
    LEFT JOIN todo_ages USING (path, text)
    LEFT JOIN (SELECT path, commit, min(age_days) AS age_days FROM file_history SEMI JOIN todo_ages USING (commit) GROUP BY ALL)
        USING (path, commit)
    WHERE kind = 'todo'
    UNION ALL
    SELECT path, coalesce(line, 1), tool || ' ' || rule, NULL, defeaters, evidence FROM findings WHERE NOT is_security
),
placed AS (
    SELECT
        remarks.*,
        coalesce((
            SELECT arg_max(id, (functions.line, id)) FROM functions
            WHERE functions.path = remarks.path AND remarks.line BETWEEN start_line AND end_line
        ), path) AS id
    FROM remarks
    WHERE path IN (SELECT path FROM file_roles WHERE is_source)
),
remarked AS (
    SELECT
        id, path, count(*) FILTER (rule IS NULL) AS todos, max(age_days) AS todo_days,
        list(DISTINCT rule ORDER BY rule) FILTER (rule IS NOT NULL) AS findings,
        flatten(list(evidence ORDER BY line, evidence))[:5] AS evidence, max(defeaters) AS defeaters
    FROM placed
    GROUP BY id, path
),
leaves AS (
    SELECT
        id AS subject, kind, functions.path, component, complexity, lines, coalesce(nesting, 0) AS nesting,
        [issue FOR issue IN [
            if(complexity > 10, 'complex', NULL),  -- McCabe's limit
            if(lines > 60, 'long', NULL),  -- One printed page, from Holzmann's rules
            if(nesting > 4, 'deeply nested', NULL),  -- The default of ESLint's max-depth
            if(copies > 0, 'copied', NULL),
            if(is_uncalled, 'no known caller', NULL),
            if(todo_days > 365, 'old TODO', NULL),
            if(len(findings) > 0, 'findings', NULL)
        ] IF issue IS NOT NULL] AS issues,
        [other FOR other IN ids IF other <> id][:5] AS copied_in,
        nullif(todos, 0) AS todos, todo_days, findings,
        [span(functions.path, start_line, end_line)] || coalesce(remarked.evidence, []) AS evidence,
        CASE
            WHEN list_contains(issues, 'no known caller') THEN absent('It may be called by a name that is computed.')
            WHEN todos > 0 AND list_has_all(['old TODO'], issues) THEN absent('TODOs are found by keyword, and dated by searching old versions.')
            ELSE deterministic()
        END AS confidence,
        coalesce(defeaters, no_defeaters()) AS defeaters
    FROM functions
    LEFT JOIN (SELECT id, nesting, body_digest FROM function_bodies) USING (id)
    LEFT JOIN originals USING (body_digest)
    LEFT JOIN uncalled USING (id)
    LEFT JOIN remarked USING (id)
),
-- What lies outside any function is the file's own, and weighs nothing in its score.
parts AS (
    FROM leaves
    UNION ALL BY NAME
    SELECT
        path, component, 0 AS lines, []::VARCHAR[] AS issues, todos, todo_days, findings, defeaters,
        if(todos > 0, absent('TODOs are found by keyword.'), deterministic()) AS confidence
    FROM remarked JOIN component_files USING (path)
    WHERE id = path
),
totals AS (
    SELECT
        coalesce(path, component, '.') AS subject, rolled_kind(component, path) AS kind,
        round(coalesce(sum(parts.lines) FILTER (len(parts.issues) = 0), 0) / nullif(sum(parts.lines), 0), 3) AS score,
        list_sort(list_distinct(flatten(list(parts.issues) FILTER (len(parts.issues) > 0)))) AS issues,
        max(complexity) AS complexity, sum(lines)::BIGINT AS lines, max(nesting) AS nesting,
        nullif(sum(todos), 0)::BIGINT AS todos, max(todo_days) AS todo_days,
        list_sort(list_distinct(flatten(list(parts.findings) FILTER (parts.findings IS NOT NULL))))[:10] AS findings,
        [whole_file(arg_max(parts.path, (len(parts.issues), parts.lines, parts.path)))] AS evidence
    FROM parts
    GROUP BY ROLLUP (component, path)
)
SELECT
    subject, kind, score, coalesce(issues, []) AS issues,
    complexity, lines, nesting,  -- A parent has the highest complexity and nesting, and the sum of lines
    todos, todo_days,  -- The age of the oldest, at the head commit
    coalesce(findings, []) AS findings, coalesce(copied_in, []) AS copied_in, nullif(doubts, 0) AS doubts,
    evidence, confidence, defeaters
FROM (
    FROM leaves WHERE len(issues) > 0 OR todos > 0
    UNION ALL BY NAME
    FROM totals JOIN roll_up('parts') USING (subject, kind)
)
