SELECT * FROM entities WHERE id IN (SELECT unnest($ids::VARCHAR[])) AND kind <> 'heading'
ORDER BY list_position($ids::VARCHAR[], id)
