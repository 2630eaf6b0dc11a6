-- Rows are hashed as JSON because hash() gives [], [NULL] and NULL alike, and summed because XOR misses swaps.
SELECT {column}, count(*), sum(hash(to_json(whole_row))) FROM incoming AS whole_row GROUP BY ALL
