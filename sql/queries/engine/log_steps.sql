INSERT INTO build_log
SELECT line ->> 0, line ->> 1, line ->> 2, line ->> 3, line ->> 4, line ->> 5, line -> 6, line -> 7
FROM unnest($lines::JSON::JSON[]) AS lines (line)
