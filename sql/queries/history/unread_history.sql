-- Whether any commit lacks a version of a file; and whether any is lost, or does not show what it changed.
SELECT
    EXISTS (FROM commits WHERE len(unread) > 0),
    EXISTS (FROM commits WHERE list_contains(unread, id))
        OR EXISTS (FROM (SELECT unnest(parents) AS id FROM commits) ANTI JOIN commits USING (id))
