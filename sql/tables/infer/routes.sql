-- stage: infer
-- domain: relationships
-- description: Each HTTP route outside tests, with its prefixes and mounts followed, its handler and its guards.
-- reads: route_search
SELECT * EXCLUDE (problem) FROM route_search WHERE problem IS NULL
