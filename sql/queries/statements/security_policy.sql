-- missing: The repository does not say how to report a vulnerability.
-- action: Add SECURITY.md
SELECT 'The security policy' AS text, [whole_file(path)] AS evidence
FROM file_roles
WHERE regexp_matches(path, '(?i)^(\.github/|docs/)?security(\.(md|rst|txt))?$')
ORDER BY path
