SELECT 1 FROM {table} AS whole_row WHERE contains(whole_row::VARCHAR, $mask) LIMIT 1
