-- stage: infer
-- domain: relationships
-- description: Client types paired with the server models that they mirror: same name, different language, and at least
--   half of the client's fields in common. `missing` lists the fields that the model lacks.
-- reads: sites, entities, files, inheritance
WITH RECURSIVE pairs AS (
    SELECT client.id AS client, client.path, client.line, model.id AS model, model.path AS model_path, parts['fields'] AS fields
    FROM sites
    JOIN entities AS client ON client.id = sites.owner
    JOIN entities AS model ON model.name = client.name AND model.kind IN ('class', 'struct')
    JOIN files ON files.path = model.path
    WHERE sites.kind = 'shape' AND len(parts['fields']) > 0 AND role IN ('source', 'generated')
        AND model.language NOT IN ('typescript', 'javascript', 'vue', 'svelte', 'astro')
    -- A name that many models have says nothing about which is meant.
    QUALIFY count(*) OVER (PARTITION BY client.id) <= 5
),
lineage (model, ancestor) AS (
    SELECT DISTINCT model, model FROM pairs
    UNION
    SELECT model, target FROM lineage JOIN inheritance ON source = ancestor WHERE kind = 'extends' AND target IS NOT NULL
),
model_fields AS (
    SELECT model, list(lower(replace(name, '_', ''))) AS names
    FROM lineage JOIN entities ON parent = ancestor
    GROUP BY model
),
compared AS (
    SELECT *, [field FOR field IN fields IF NOT list_contains(names, lower(replace(field, '_', '')))] AS missing
    FROM pairs JOIN model_fields USING (model)
)
SELECT client, path, line, model, model_path, missing FROM compared WHERE 2 * len(missing) <= len(fields)
