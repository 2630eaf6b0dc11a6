-- categories: build
-- reads: jobs, file_roles
SELECT
    'build', 'medium', [path], format('Jobs may be missing, as a build file could not be read: {}.', problem),
    'Correct the file, then: librarian refresh'
FROM jobs JOIN file_roles USING (path)
WHERE problem IS NOT NULL AND role <> 'test'
UNION ALL
SELECT
    'build', 'low', list(path ORDER BY path), 'Some build and CI tools are not supported, so their jobs are missing.',
    'librarian show ' || min(path)
FROM file_roles
WHERE role <> 'vendored' AND regexp_matches(
    path,
    '(^|/)(Jenkinsfile|\.circleci/config\.yml|\.travis\.yml|azure-pipelines\.yml|bitbucket-pipelines\.yml|\.drone\.yml'
    || '|\.buildkite/.*\.ya?ml|[Jj]ustfile|Taskfile\.ya?ml|noxfile\.py|Rakefile|MODULE\.bazel)$'
)
HAVING count(*) > 0
UNION ALL
SELECT
    'build', 'low', [], 'No GitHub Actions or GitLab CI job was found, so the CI checks are unknown.',
    'Commit the CI configuration, then: librarian refresh'
WHERE NOT EXISTS (FROM jobs WHERE tool IN ('github', 'gitlab'))
