-- Files that take all the names of a module outside the repository.
SELECT DISTINCT path FROM imports JOIN resolved_imports USING (path, module) WHERE name = '*' AND status != 'resolved'
