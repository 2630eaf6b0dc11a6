-- A route, table, column or setting, by its own name or the one that code has for it. A column may have its table's in front.
SELECT one.*
FROM app_entities AS one LEFT JOIN app_entities AS holder ON holder.id = one.parent
WHERE $name IN (one.name, one.alias) OR one.id = $name OR (
    one.kind = 'column' AND split_part($name, '.', -1) IN (one.name, one.alias)
    AND lower(regexp_replace($name, '\.[^.]*$', '')) IN (lower(holder.name), lower(holder.alias))
)
ORDER BY list_position(['route', 'table', 'setting', 'column'], one.kind), one.id
