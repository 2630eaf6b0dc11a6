-- question: What does Librarian not know? For each component and each of twelve domains (such as history, risk and
--   testing), the share that is known and how to raise it.
-- column subject: A component's id
-- column domain: The kind of knowledge, such as history, risk or testing
-- column share_known: How much of it the index has, from 0 to 1
-- column measure: What that share counts
-- column source_files: How many files the share is taken over
-- column doubts: How many defeaters of medium severity those files have
-- column gaps: The categories of gap that bear on the domain
-- column next: What to do to raise the share
-- main: domain, share_known, measure
-- domain: history
-- evidence: The other maps, and the gaps
-- reads: files, component_files, parse_problems, entity_facts, call_counts, evolution, ownership, risk,
--   coverage_lines, reports, rationale, comments, notes, head, gaps, outcomes
-- gaps: language, parsing, skipped, history, reports
-- order: share_known = 1, is_aside(subject || '/'),
--   row_number() OVER (PARTITION BY domain, share_known, next ORDER BY source_files DESC, subject) > 1 AND len(gaps) > 0,
--   row_number() OVER (PARTITION BY domain ORDER BY (1 - share_known) * sqrt(source_files) DESC, subject),
--   (1 - share_known) * sqrt(source_files) DESC, domain
WITH sources AS (
    SELECT path, component, depth, skipped IS NULL AND depth <> 'text' AS is_parsed, path IN (SELECT path FROM parse_problems) AS is_broken
    FROM files JOIN component_files USING (path)
    WHERE role = 'source' AND is_code AND NOT is_migration(path)
),
documented AS (
    SELECT path, count(*) FILTER (doc <> '') AS known, count(*) AS total
    FROM entity_facts
    WHERE visibility = 'public' AND (complexity > 0 OR kind IN ('class', 'interface', 'struct', 'trait', 'enum'))
    GROUP BY path
),
-- For each file and domain, how much of it is known, from 0 to 1.
shares AS (
    SELECT
        path, component, is_broken, path IN (SELECT path FROM coverage_lines WHERE is_stale) AS is_stale,
        {
            identity: is_parsed::DOUBLE,
            structure: (is_parsed AND NOT is_broken)::DOUBLE,
            semantics: if(is_parsed, coalesce(documented.known / documented.total, 1), 0),
            relationships: if(is_parsed AND depth = 'resolved', coalesce(known_rows / all_rows, 1), 0),
            history: (path IN (SELECT subject FROM evolution))::DOUBLE,
            ownership: (path IN (SELECT subject FROM ownership WHERE len(declared) > 0 OR len(experts) > len(departed)))::DOUBLE,
            risk: (path IN (SELECT subject FROM risk WHERE level <> 'unknown'))::DOUBLE,
            -- These three have several sources, which count alike.
            testing: ((depth = 'resolved')::INTEGER + (path IN (SELECT path FROM coverage_lines))::INTEGER) / 2,
            security: (is_parsed::INTEGER + (SELECT count(DISTINCT kind) FROM reports WHERE kind IN ('findings', 'advisories'))) / 3,
            quality: (is_parsed::INTEGER + (SELECT count(DISTINCT kind) FROM reports WHERE kind = 'findings')) / 2,
            rationale: (path IN (SELECT split_part(subject, '::', 1) FROM rationale))::DOUBLE,
            tribal: (path IN (SELECT path FROM comments UNION SELECT split_part(subject, '::', 1) FROM notes WHERE status = 'supported'))::DOUBLE
        } AS known
    FROM sources LEFT JOIN documented USING (path) LEFT JOIN call_counts USING (path)
),
domains (domain, measure, categories, advice) AS (
    VALUES
        ('identity', 'files parsed', ['language', 'skipped'], 'librarian status'),
        ('structure', 'files parsed whole', ['language', 'parsing'], 'librarian status'),
        ('semantics', 'public definitions with a doc', [], 'librarian map documentation'),
        ('relationships', 'calls resolved', ['language'], 'librarian map language_coverage'),
        ('history', 'files with commits', ['history'], 'git commit'),
        ('ownership', 'files with an owner or an active expert', ['history'], 'Name owners in CODEOWNERS'),
        ('risk', 'files with a level', ['history'], 'librarian map risk'),
        ('testing', 'of: call graph, coverage', ['coverage'], 'Measure these files too, then: librarian ingest FILE'),
        ('security', 'of: patterns, findings, advisories', ['advisories', 'findings'], 'librarian status'),
        ('quality', 'of: syntax tree, findings', ['findings'], 'librarian status'),
        ('rationale', 'files with a recorded reason', ['pull_requests'], 'Give reasons in commit bodies or decision records'),
        ('tribal', 'files with a note, TODO or why-comment', [], 'librarian note TARGET TEXT')
),
leaves AS (
    SELECT
        path, component, domain, share::DECIMAL(9, 6) AS share,
        defeater_if(domain = 'testing' AND is_stale, 'file_changed', 'high', path, '')
            || defeater_if(domain IN ('identity', 'relationships') AND is_broken, 'coverage_gap', 'medium', path, '')
            || defeater_if(
                domain IN ('history', 'ownership', 'rationale') AND (SELECT len(boundary) > 0 FROM head), 'coverage_gap', 'high', path, ''
            ) AS defeaters
    FROM (SELECT * EXCLUDE (known), unnest(known) FROM shares)
    UNPIVOT (share FOR domain IN (COLUMNS(* EXCLUDE (path, component, is_broken, is_stale))))
),
parts AS (
    SELECT
        component, domain, count(*) AS source_files, sum(share)::DOUBLE / count(*) AS share,
        arg_min(path, (leaves.share, path), 3) AS least_known,
        inherited_defeaters(defeaters, component) AS defeaters, medium_defeaters(defeaters) AS doubts
    FROM leaves
    GROUP BY component, domain
),
track_records AS (
    SELECT component, reliability(number, failed) AS reliable FROM outcomes JOIN component_files USING (path) GROUP BY component
),
-- Only gaps in the whole repository. Those in single files show in the share.
open_gaps AS (
    SELECT domain, list(DISTINCT category ORDER BY category) AS gaps, arg_min(action, (category, missing)) AS action
    FROM domains JOIN gaps ON list_contains(categories::VARCHAR[], category) AND len(subjects) = 0
    GROUP BY domain
)
SELECT
    component AS subject, domain, round(share, 3) AS share_known, measure, source_files, nullif(doubts, 0) AS doubts,
    coalesce(gaps, []) AS gaps,
    coalesce(action, if(share < 1, advice, NULL)) AS next,
    [whole_file(path) FOR path IN least_known] AS evidence,
    CASE WHEN reliable IS NULL THEN derived(
        sqrt(share), '(freshness * coverage) ^ (1/2); reliability is left out, as no outcomes are recorded',
        MAP {'freshness': 1, 'coverage': round(share, 4)}
    ) ELSE derived(
        cbrt(share * reliable), '(freshness * coverage * reliability) ^ (1/3)',
        MAP {'freshness': 1, 'coverage': round(share, 4), 'reliability': round(reliable, 4)}
    ) END AS confidence,
    defeaters
FROM parts JOIN domains USING (domain) LEFT JOIN open_gaps USING (domain) LEFT JOIN track_records USING (component)
