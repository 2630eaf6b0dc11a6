SELECT path, sum(hash(entity_id, terms)) FROM librarian_understanding GROUP BY path
