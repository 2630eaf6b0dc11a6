-- The top-level names of the files and folders that are called by one of these words.
SELECT DISTINCT name
FROM entities
WHERE parent = path AND list_has_any(regexp_split_to_array(path, '[/.]')[-3:-2], $modules::VARCHAR[])
