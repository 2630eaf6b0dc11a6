-- question: Why is the code as it is? Decisions and reasons, quoted as written, each linked to the code it concerns.
-- column subject: The code that the reason concerns, or else its page
-- column kind: decision, design, revert, comment, pull_request, commit or changelog
-- column role: The role of the subject's file, such as source or test
-- column status: A decision's status, or `reverted`
-- column superseded_by: The decision or commit that replaced it
-- column made_on: The date of the commit or pull request
-- column title: The title of the record, commit or pull request
-- column quote: The reason, as written
-- column file_rank: How much the subject's file is depended on. 1 is the most
-- main: kind, title, quote
-- domain: tribal
-- evidence: ADRs, design documents, changelogs, commit bodies, reverts, comments, imported pull requests
-- reads: records, record_links, comments, comment_places, commits, commit_facts, file_history, file_roles, work_items,
--   file_ranks
-- gaps: history, issues, pull_requests
-- order: kind NOT IN ('decision', 'design') AND (role != 'source' OR file_rank IS NULL OR is_aside(subject) OR is_migration(subject)),
--   row_number() OVER (PARTITION BY quote ORDER BY file_rank, subject, evidence) > 1,
--   kind = 'revert' AND (title IS NULL OR len(split(quote, ' ')) < 8),
--   list_position(['decision', 'design', 'revert', 'comment', 'pull_request', 'commit', 'changelog'], kind),
--   status IN ('superseded', 'reverted', 'rejected') IS TRUE, made_on DESC,
--   NOT regexp_matches(quote, 'because|work-?around|on purpose|deliberate|intentional|to (avoid|prevent)|otherwise', 'i'),
--   (row_number() OVER (PARTITION BY file_rank, kind ORDER BY evidence, subject, quote) - 1) // 3, file_rank, evidence[1].line
WITH reverts AS (
    SELECT reverting.commit, undone.commit AS undone
    FROM commit_facts AS reverting JOIN commit_facts AS undone ON undone.commit[:7] = reverting.reverts[:7]
    WHERE starts_with(undone.commit, reverting.reverts)
),
undoings AS (
    SELECT undone AS commit, min(commit) AS reverted_by FROM reverts GROUP BY undone
),
explained AS (
    SELECT commit, reverts, reason, pull_request
    FROM commit_facts
    WHERE NOT is_bulk AND NOT is_bot AND (reason IS NOT NULL OR reverts IS NOT NULL OR pull_request IN (SELECT number FROM work_items))
),
-- A commit's reason concerns its source files, or what else it changed if there are none. Over five, no one of them.
concerned AS (
    SELECT commit, path
    FROM (
        SELECT commit, path FROM explained JOIN file_history USING (commit) JOIN file_roles USING (path)
        QUALIFY is_source = bool_or(is_source) OVER (PARTITION BY commit)
    )
    QUALIFY count(*) OVER (PARTITION BY commit) <= 5
),
pull_requests AS (
    SELECT * FROM work_items WHERE kind = 'pull_request' AND state = 'merged' AND trim(body) != ''
),
found AS (
    SELECT
        coalesce(subject, path) AS subject, kind, title, status, successor AS superseded_by, text AS quote,
        [span(path, line, end_line)] AS evidence
    FROM records LEFT JOIN record_links USING (path, line)
    WHERE kind IN ('decision', 'design') OR (kind = 'changelog' AND subject IS NOT NULL)
    UNION ALL BY NAME
    SELECT subject, 'comment' AS kind, text AS quote, [span(path, line, end_line)] AS evidence
    FROM comments JOIN comment_places USING (path, line)
    WHERE kind = 'why'
    UNION ALL BY NAME
    SELECT
        path AS subject,
        if(reverts IS NULL, 'commit', 'revert') AS kind,
        CASE WHEN reason IS NOT NULL THEN commits.subject END AS title,
        CASE WHEN reverted_by IS NOT NULL THEN 'reverted' END AS status,
        reverted_by AS superseded_by,
        coalesce(reason, commits.subject) AS quote,
        authored_at::DATE AS made_on,
        [commit_pointer(pointed) FOR pointed IN [commit, undone] IF pointed IS NOT NULL] AS evidence
    FROM explained
    JOIN concerned USING (commit)
    JOIN commits ON id = commit
    LEFT JOIN reverts USING (commit)
    LEFT JOIN undoings USING (commit)
    WHERE reason IS NOT NULL OR reverts IS NOT NULL
    UNION ALL BY NAME
    SELECT DISTINCT
        path AS subject, 'pull_request' AS kind, format('{} (#{})', title, number) AS title,
        left(trim(regexp_replace(regexp_replace(body, '(?s)<!--.*?-->', '', 'g'), '\s+', ' ', 'g')), 600) AS quote,
        closed_at::DATE AS made_on, evidence
    FROM pull_requests JOIN (
        SELECT pull_request AS number, path FROM explained JOIN concerned USING (commit)
        UNION
        SELECT number, path FROM (SELECT number, unnest(paths) AS path FROM pull_requests) JOIN file_roles USING (path)
        WHERE is_source
    ) USING (number)
)
SELECT
    subject, kind, role, status, superseded_by, made_on, title, quote, rank AS file_rank, evidence,
    absent('Quoted as written. Whether it gives a reason, and for which code, is guessed from its wording.') AS confidence,
    defeater_if(
        superseded_by IS NOT NULL, 'contradiction', 'medium', subject, format('It was {} by {}.', status, superseded_by)
    ) AS defeaters
FROM found LEFT JOIN file_roles ON path = split_part(subject, '::', 1) LEFT JOIN file_ranks USING (path)
WHERE kind IN ('decision', 'design') OR role IS DISTINCT FROM 'vendored'
