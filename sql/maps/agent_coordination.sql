-- question: What work is in progress on other branches, where does it overlap, and which agent instructions apply?
-- column subject: A branch, or a file's path
-- column kind: branch, worktree, overlap (a file that rival branches change), file, or instructions for agents
-- column state: active, idle, landed, or unread (beyond a limit)
-- column branches: For a branch, those that it overlaps. For a file, those that change it
-- column paths: The files that it changes, or that the instructions mention
-- column commits: How many of its commits the default branch lacks
-- column authors: Who wrote those commits
-- column last_at: The time of its latest commit
-- column worktree: The other folder in which it is checked out
-- column summary: The subject of its latest commit, or the instructions' text
-- main: kind, state, summary
-- domain: history
-- evidence: Branches, worktrees, AGENTS.md and similar files
-- reads: branches, records
-- gaps: history, branches
-- order: list_position(['overlap', 'worktree', 'branch', 'instructions', 'file'], kind), state != 'active',
--   list_bool_and([ends_with(author, '[bot]') FOR author IN authors]), last_at DESC
WITH touches AS (
    SELECT name, tip, authors, last_at, unnest(files, recursive := true) FROM branches WHERE state = 'active'
),
-- A branch that is stacked on another has the same commits, and is no rival to it.
clashes AS (
    SELECT one.name, one.path, other.name AS other
    FROM touches AS one JOIN touches AS other USING (path)
    WHERE NOT list_has_all(one.commits, other.commits) AND NOT list_has_all(other.commits, one.commits)
),
rivals AS (
    SELECT name, list(DISTINCT other ORDER BY other) AS overlaps_with FROM clashes GROUP BY name
),
found AS (
    SELECT
        name AS subject,
        if(worktree IS NULL, 'branch', 'worktree') AS kind,
        state,
        coalesce(overlaps_with, []) AS branches,  -- For a branch, those that it overlaps. For a file, those that change it
        [file.path FOR file IN files] AS paths,  -- That it changes, or governs
        commits, authors, last_at, worktree, summary,
        [commit_pointer(tip)] AS evidence,
        CASE WHEN state = 'landed' THEN absent('Whether it has landed is judged by matching commit subjects.') ELSE deterministic() END
            AS confidence,
        defeater_if(
            worktree IS NOT NULL OR is_here, 'coverage_gap', 'low', name, 'Its uncommitted edits are not counted.'
        ) AS defeaters
    FROM branches LEFT JOIN rivals USING (name)
    WHERE state != 'unreadable'
    UNION ALL BY NAME
    SELECT
        path AS subject,
        if(path IN (SELECT path FROM clashes), 'overlap', 'file') AS kind,
        'active' AS state,
        list(name ORDER BY name) AS branches,
        list_sort(list_distinct(flatten(list(authors)))) AS authors,
        max(last_at) AS last_at,
        list(commit_pointer(commits[1]) ORDER BY name) AS evidence,
        deterministic() AS confidence
    FROM touches
    GROUP BY path
    UNION ALL BY NAME
    SELECT
        path AS subject, 'instructions' AS kind, mentions AS paths, text AS summary,
        [span(path, line, end_line)] AS evidence,
        absent('Recognised by file name. Each agent decides which such files it reads.') AS confidence
    FROM records
    WHERE kind = 'instructions'
)
SELECT * REPLACE (
    coalesce(branches, []) AS branches, coalesce(paths, []) AS paths, coalesce(authors, []) AS authors,
    coalesce(defeaters, no_defeaters()) AS defeaters
)
FROM found
