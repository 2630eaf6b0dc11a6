-- Rows are hashed as JSON because hash() gives [], [NULL] and NULL alike, and summed because XOR misses swaps.
INSERT INTO build.parts
WITH written AS (
    SELECT {column} AS part, count(*) AS row_count, sum(hash(to_json(whole_row))) AS row_hashes
    FROM ({written}) AS whole_row
    GROUP BY ALL
)
SELECT $table, part, incoming.key, coalesce(row_count, 0), coalesce(row_hashes, 0)
FROM incoming LEFT JOIN written USING (part)
