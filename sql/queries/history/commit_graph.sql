-- Each commit with each parent, both numbered by time, and the pull request that its own message names. -1 stands for a
-- parent that is lost, or for none. Numbers reach Python far sooner than ids do.
WITH numbered AS (
    SELECT id, parents, parsed.pull_request, row_number() OVER (ORDER BY committed_at, id) - 1 AS number FROM commits
)
SELECT child.number, coalesce(parent.number, -1), child.pull_request
FROM (
    SELECT number, pull_request, unnest(if(len(parents) = 0, [NULL], parents)) AS id, generate_subscripts(parents, 1) AS place
    FROM numbered
) AS child
LEFT JOIN numbered AS parent USING (id)
ORDER BY child.number, place
