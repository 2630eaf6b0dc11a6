SELECT id, name, kind, line FROM entities WHERE parent = $id ORDER BY line, id
