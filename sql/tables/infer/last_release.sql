-- stage: infer
-- domain: history
-- description: The latest final release reachable from HEAD, or else the latest prerelease. Empty if there is no
--   version tag.
-- reads: releases
SELECT name, commit FROM releases ORDER BY is_prerelease, position DESC, name DESC LIMIT 1
