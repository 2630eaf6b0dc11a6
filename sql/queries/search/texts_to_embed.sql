SELECT path, text, text_hash FROM embedding_texts WHERE is_first OR $complete ORDER BY rank
