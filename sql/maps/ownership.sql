-- question: Who is responsible, and who knows the code? Declared owners, experts and the bus factor.
-- column subject: A file, a directory or a component
-- column kind: file, directory or component
-- column declared: Its owners in CODEOWNERS
-- column experts: Who knows it best by its history, each with their share
-- column bus_factor: How few people hold over half of the knowledge of it
-- column departed: The experts with no commit in the last year
-- column source_files: How many source files it has
-- column changes: How many changes its authors made to its files
-- main: kind, experts, bus_factor, declared
-- domain: history
-- evidence: CODEOWNERS, history, .mailmap
-- reads: file_roles, directories, component_files, code_owners, authorship, people, head
-- gaps: history, ownership
-- order: list_position(['component', 'file', 'directory'], kind), source_files = 0,
--   NOT list_contains([each.kind FOR each IN defeaters], 'contradiction'), changes / bus_factor DESC
WITH own_files AS (
    SELECT path, is_source FROM file_roles WHERE role NOT IN ('vendored', 'generated')
),
members AS (
    SELECT 'file' AS kind, path AS subject, path, is_source FROM file_roles
    UNION ALL
    SELECT 'directory', unnest(lineage), path, is_source FROM own_files JOIN directories ON directory = directory_of(path)
    UNION ALL
    SELECT 'component', component, path, is_source FROM own_files JOIN component_files USING (path)
),
subjects AS (
    SELECT kind, subject, min(path) AS first_file, count(*) FILTER (is_source)::INTEGER AS source_files
    FROM members
    GROUP BY ALL
),
humans AS (
    SELECT
        id AS person, name, email, handles, signatures,
        -- A year without a commit, as Avelino and others (2019) count someone as gone.
        last_at < max(last_at) OVER () - INTERVAL 365 DAY AS is_departed
    FROM people
),
knowers AS (
    SELECT
        kind, subject, person,
        sum(knowledge) AS knowledge,
        sum(commits)::INTEGER AS changes,
        max(last_at) AS last_at,
        arg_max(last_commit, (last_at, last_commit)) AS last_commit
    FROM members JOIN authorship USING (path)
    GROUP BY ALL
),
ranked AS (
    SELECT
        *,
        knowledge::DOUBLE / (sum(knowledge) OVER everyone)::DOUBLE AS share,
        row_number() OVER best_first AS rank,
        2 * (sum(knowledge) OVER best_first - knowledge) <= sum(knowledge) OVER everyone AS is_needed_for_half,
        -- The best, and up to four more who each hold a tenth. Bird and others (2011) draw the line at a twentieth
        -- of all commits; these shares favour recent ones, which would let in every passer-by.
        rank = 1 OR (rank <= 5 AND share >= 0.1) AS is_expert
    FROM knowers JOIN humans USING (person)
    WINDOW
        everyone AS (PARTITION BY kind, subject),
        best_first AS (PARTITION BY kind, subject ORDER BY knowledge DESC, person)
),
expertise AS (
    SELECT
        kind, subject,
        list(
            {name: name, email: email, share: round(share, 3), changes: changes, last_at: last_at, is_departed: is_departed}
            ORDER BY rank
        ) FILTER (is_expert) AS experts,
        count(*) FILTER (is_needed_for_half)::INTEGER AS bus_factor,
        list(name ORDER BY rank) FILTER (is_expert AND is_departed) AS departed,
        sum(changes)::INTEGER AS changes,
        list(commit_pointer(last_commit) ORDER BY rank) FILTER (is_expert) AS commits
    FROM ranked
    GROUP BY kind, subject
),
declarations AS (
    SELECT kind, subject, owner, count(*) AS files, min((line, place)) AS written_at
    FROM members JOIN (
        SELECT path, line, unnest(owners) AS owner, generate_subscripts(owners, 1) AS place FROM code_owners
    ) USING (path)
    GROUP BY ALL
),
aliases AS (
    SELECT DISTINCT person, lower(unnest(
        [email, '@' || replace(name, ' ', '')] || ['@' || handle FOR handle IN handles]
            || flatten([[used.email, '@' || split_part(used.email, '@', 1)] FOR used IN signatures])
    )) AS alias
    FROM humans
),
verdicts AS (
    SELECT
        kind, subject, owner, files, written_at,
        -- A team's members are not in the repository, and a login may be anyone's whose address does not show it.
        (NOT starts_with(owner, '@') OR count(person) > 0) AS is_identified,
        count(knowledge) > 0 AS has_worked_here
    FROM declarations
    LEFT JOIN aliases ON alias = lower(owner)
    LEFT JOIN knowers USING (kind, subject, person)
    GROUP BY kind, subject, owner, files, written_at
),
declared AS (
    SELECT
        kind, subject,
        list(owner ORDER BY files DESC, written_at, owner) AS declared,
        list(owner ORDER BY owner) FILTER (is_identified AND NOT has_worked_here) AS strangers
    FROM verdicts
    GROUP BY kind, subject
),
rules AS (
    SELECT kind, subject, list(span(source, line, line) ORDER BY line)[:5] AS rules
    FROM (SELECT DISTINCT kind, subject, source, line FROM members JOIN code_owners USING (path))
    GROUP BY kind, subject
)
SELECT
    subject,
    kind,
    coalesce(declared, []) AS declared,
    coalesce(experts, []) AS experts,
    bus_factor,
    coalesce(departed, []) AS departed,
    source_files,
    coalesce(changes, 0) AS changes,
    coalesce(nullif(coalesce(rules, []) || coalesce(commits, []), []), [whole_file(first_file)]) AS evidence,
    absent(CASE
        WHEN experts IS NULL THEN 'No commit by a person shows who knows this.'
        ELSE 'Degree of authorship is an estimate, which has not been checked against who really knows this code.'
    END) AS confidence,
    defeater_if(
        strangers IS NOT NULL AND experts IS NOT NULL AND len(boundary) = 0, 'contradiction', 'medium', subject,
        'Declared as owner, but made only bulk changes here, or none: ' || array_to_string(strangers, ', ') || '.'
    ) || defeater_if(
        len(departed) = len(experts), 'coverage_gap', 'medium', subject,
        'None of its experts has committed in the year before the head commit.'
    ) || defeater_if(
        len(boundary) > 0, 'coverage_gap', 'high', subject, 'The clone is shallow, so earlier authors are unknown.'
    ) AS defeaters
FROM subjects
LEFT JOIN expertise USING (kind, subject)
LEFT JOIN declared USING (kind, subject)
LEFT JOIN rules USING (kind, subject)
CROSS JOIN head
