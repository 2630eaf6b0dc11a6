-- stage: infer
-- domain: history
-- description: The latest final release that leads to HEAD, or else the latest prerelease. Empty if there is no tag.
-- reads: releases
SELECT name, commit FROM releases ORDER BY is_prerelease, position DESC, name DESC LIMIT 1
