SELECT count(*) FROM embedding_texts WHERE is_first AND text_hash NOT IN (SELECT unnest(text_hashes) FROM vectors)
