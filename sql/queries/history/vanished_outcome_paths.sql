SELECT unnest(json_extract_string(body, '$.paths[*]')) AS path FROM ledger WHERE kind = 'outcome'
EXCEPT
SELECT path FROM file_roles
ORDER BY path
