-- question: How is it built, tested and shipped? Each CI job, make target, script and image stage, and which invokes
--   which.
-- column subject: The file that defines the job
-- column name: The job, target, script or stage
-- column tool: github, gitlab, make, docker, script or tox
-- column triggers: The events that start it
-- column needs: What must run before it
-- column runs: The jobs that its commands invoke
-- column run_by: The jobs that invoke it
-- column commands: Its commands, as written
-- column uses: The actions and images that it uses
-- main: name, tool, triggers
-- domain: structure
-- evidence: GitHub Actions, GitLab CI, Makefiles, Dockerfiles, package scripts, tox
-- reads: jobs, file_roles
-- gaps: build
-- order: len(commands) + len(uses) = 0, contains(triggers::VARCHAR, 'pull_request(closed)') OR contains(subject, '/.github/'),
--   NOT regexp_matches(triggers::VARCHAR, 'pull_request[,(''\]]|merge_request|workflow_call|push([,''\]]|\((main|master))'),
--   len(run_by) = 0, len(split(subject, '/')), subject, evidence
WITH own AS (
    SELECT jobs.* FROM jobs JOIN file_roles USING (path) WHERE problem IS NULL AND role NOT IN ('test', 'generated')
),
starts AS (
    SELECT caller.path AS from_path, caller.name AS from_name, own.path, own.name, own.line
    FROM (SELECT path, name, unnest(invokes) AS invoked FROM own) AS caller
    JOIN own ON invoked.tool = if(ends_with(own.path, 'composer.json'), 'composer', own.tool)
        AND invoked.name = own.name AND invoked.directory = directory_of(own.path)
    WHERE (caller.path, caller.name) <> (own.path, own.name)
),
outward AS (
    SELECT
        from_path AS path, from_name AS name, list(DISTINCT starts.path || '::' || starts.name ORDER BY starts.path || '::' || starts.name) AS runs
    FROM starts
    GROUP BY from_path, from_name
),
inward AS (
    SELECT path, name, list(DISTINCT from_path || '::' || from_name ORDER BY from_path || '::' || from_name) AS run_by
    FROM starts
    GROUP BY ALL
)
SELECT
    path AS subject, name, tool,
    triggers, needs, coalesce(runs, []) AS runs, coalesce(run_by, []) AS run_by, commands, uses,
    [span(path, line, line)] AS evidence,
    CASE WHEN runs IS NULL AND run_by IS NULL THEN deterministic()
    ELSE absent('The job is quoted as written. The jobs that it invokes are matched by name.') END AS confidence,
    no_defeaters() AS defeaters
FROM own LEFT JOIN outward USING (path, name) LEFT JOIN inward USING (path, name)
