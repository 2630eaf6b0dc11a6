-- step: chunks
-- blocking: yes
-- description: Search answers with a chunk's entity, so that must exist.
SELECT path, start_line, entity FROM chunks ANTI JOIN entities ON entities.id = chunks.entity
