-- categories: manifest
-- reads: manifests, file_roles
SELECT
    'manifest', CASE WHEN role = 'test' THEN 'low' ELSE 'medium' END, [path],
    format('Packages and dependencies may be missing, as a manifest could not be read in full: {}.', problem),
    'Correct the file, then: librarian refresh'
FROM manifests JOIN file_roles USING (path)
WHERE problem IS NOT NULL
