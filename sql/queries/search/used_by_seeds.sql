-- A file that nearly everything uses says little about any one of its users.
SELECT source, target, weight / sqrt(1 + fan_in)
FROM file_edges JOIN file_ranks ON path = target
WHERE source IN (SELECT unnest($seeds::JSON::VARCHAR[]))
