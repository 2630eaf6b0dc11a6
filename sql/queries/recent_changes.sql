SELECT path, sum(recency(age_days))::DOUBLE FROM file_history WHERE is_edit AND NOT is_bulk AND NOT is_bot GROUP BY path
