SELECT
    entity_id AS id, summary, generation_model AS model, [each.description FOR each IN defeaters] AS doubts,
    [
        {section: each.section, text: each.text, status: each.status, evidence: each.evidence}
        FOR each IN flatten([purpose, mechanism, contract, rationale, assumptions, limitations])
    ] AS statements,
    count(*) OVER () AS total
FROM librarian_understanding
WHERE summary IS NOT NULL
ORDER BY entity_id
LIMIT $most
