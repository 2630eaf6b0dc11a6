SELECT
    id, model, framework, columns, primary_key, migrations,
    [{"column": split_part(key, ' -> ', 1), "table": split_part(key, ' -> ', 2)} FOR key IN foreign_keys] AS foreign_keys
FROM models
ORDER BY name, id
