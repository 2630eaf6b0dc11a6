-- question: What work is planned or done, and which code does it touch?
-- column subject: The code or page that it is about, or `#number`
-- column kind: issue, pull_request, task, or a comment's marker such as todo
-- column role: The role of a comment's file, such as source or test
-- column state: Such as open, closed, merged or unknown
-- column number: The issue or pull request
-- column milestone: Its milestone, or its heading in a roadmap
-- column assignees: Who is to do it
-- column last_on: The date of its last commit, or else of its closing or creation
-- column paths: The files that it touches
-- column title: Its title or text
-- main: kind, state, title
-- domain: tribal
-- evidence: TODO comments, roadmaps, issue numbers in commits, imported issues and pull requests
-- reads: comments, comment_places, records, record_links, commits, commit_facts, file_history, file_roles, work_items
-- gaps: history, issues, pull_requests
-- order: state NOT IN ('open', 'unknown'), len(defeaters) = 0, role IS NOT NULL AND (role != 'source' OR is_migration(subject)),
--   role IS NOT NULL AND (NOT contains(title, ' ') OR row_number() OVER (PARTITION BY title ORDER BY subject, evidence) > 1),
--   list_position(['issue', 'pull_request', 'task', 'fixme', 'todo', 'hack', 'xxx'], kind), number IS NULL,
--   last_on DESC, number DESC, evidence
WITH mentions AS (
    SELECT commit, position, pull_request, files = 0 AS is_merge, unnest(issues, recursive := true)
    FROM commit_facts
    WHERE NOT is_bot
),
worked AS (
    SELECT
        number,
        arg_max(commit, (closes, position)) AS commit,
        -- The subject of a merge says only that it is one, and the forge puts the title in its body.
        arg_max(if(len(parents) > 1 AND body != '', split_part(body, chr(10), 1), subject), (closes, position))
            AS last_subject,
        bool_or(closes) AS is_closed_by_commit,
        max(authored_at)::DATE AS last_on
    FROM mentions JOIN commits ON id = commit
    GROUP BY number
),
touched AS (
    SELECT number, path
    FROM (
        SELECT number, commit FROM mentions
        UNION
        SELECT number, merged.commit FROM mentions JOIN commit_facts AS merged USING (pull_request) WHERE is_merge AND closes
    )
    JOIN file_history USING (commit) JOIN file_roles USING (path)
    WHERE is_code AND NOT is_bulk
    UNION
    SELECT issue, path FROM comments WHERE kind = 'todo'
    UNION
    SELECT unnest(list_prepend(number, closes)), path FROM (SELECT number, closes, unnest(paths) AS path FROM work_items)
),
imported AS (
    SELECT * FROM work_items QUALIFY row_number() OVER (PARTITION BY number ORDER BY kind, report) = 1
),
-- Without an import, a number is known to be an issue only where a commit says that it closes it.
items AS (
    SELECT
        number,
        coalesce(kind, 'issue') AS kind,
        coalesce(state, if(is_closed_by_commit, 'closed', 'unknown')) AS state,
        coalesce(title, last_subject) AS title,
        milestone,
        coalesce(assignees, []) AS assignees,
        coalesce(last_on, closed_at::DATE, created_at::DATE) AS last_on,
        coalesce(evidence, []) || if(commit IS NULL, [], [commit_pointer(commit)]) AS evidence,
        report IS NOT NULL AS is_imported,
        is_closed_by_commit
    FROM imported FULL JOIN worked USING (number)
    WHERE report IS NOT NULL OR is_closed_by_commit
),
written AS (
    SELECT
        subject, lower(marker) AS kind, role, 'open' AS state, issue AS number, NULL AS milestone,
        if(assignee IS NULL, [], [assignee]) AS assignees, [path] AS paths, text AS title, span(path, line, end_line) AS place
    FROM comments JOIN comment_places USING (path, line) JOIN file_roles USING (path)
    WHERE kind = 'todo'
    UNION ALL
    SELECT
        coalesce(subjects[1], path), 'task', NULL, status, issue, title, [],
        list_sort(list_distinct([split_part(each, '::', 1) FOR each IN coalesce(subjects, [])])), text, span(path, line, end_line)
    FROM records
    LEFT JOIN (SELECT path, line, list(subject ORDER BY subject) AS subjects FROM record_links GROUP BY ALL) USING (path, line)
    WHERE kind = 'task'
)
SELECT
    written.subject, written.kind, written.role, written.state, number::BIGINT AS number,
    coalesce(items.milestone, written.milestone) AS milestone,
    written.assignees, NULL::DATE AS last_on, paths, written.title,
    [place] AS evidence,
    absent('Found by its marker. Nothing shows that the work is still wanted.') AS confidence,
    defeater_if(
        written.state = 'open' AND items.state IN ('closed', 'merged'), 'contradiction', 'medium', subject,
        format('It refers to #{}, which is {}.', number, items.state)
    ) AS defeaters
FROM written LEFT JOIN items USING (number)
UNION ALL
SELECT
    '#' || number, kind, NULL, state, number, milestone, assignees, last_on, coalesce(paths, []), title, evidence,
    if(is_imported, deterministic(), absent('A commit says that it closes this. It may have been reopened.')),
    defeater_if(
        state = 'open' AND is_closed_by_commit, 'contradiction', 'low', '#' || number,
        'The imported list has it open, but a commit says that it closes it.'
    )
FROM items LEFT JOIN (SELECT number, list(path ORDER BY path) AS paths FROM touched GROUP BY number) USING (number)
