-- step: components
-- blocking: no
-- description: There are at most 50 components, so that all their summaries fit one LLM context, and their ids are
--   unique.
SELECT count(*) AS components, count(DISTINCT id) AS ids FROM components HAVING count(*) > least(50, count(DISTINCT id))
