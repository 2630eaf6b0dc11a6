-- Files that request some handlers' routes, or any route that is served from the folder of some files.
SELECT path, list(DISTINCT method || ' ' || url ORDER BY method || ' ' || url)
FROM route_clients
WHERE list_contains($handlers::VARCHAR[], handler)
    OR list_contains([directory_of(file) FOR file IN $files::VARCHAR[]], directory_of(handler_path))
GROUP BY path
ORDER BY path
