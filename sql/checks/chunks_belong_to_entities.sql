-- step: chunks
-- blocking: yes
-- description: Each search chunk belongs to an entity that exists.
SELECT path, start_line, entity FROM chunks ANTI JOIN entities ON entities.id = chunks.entity
