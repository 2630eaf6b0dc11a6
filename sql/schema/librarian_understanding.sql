CREATE TABLE librarian_understanding (
    path VARCHAR NOT NULL,
    entity_id VARCHAR NOT NULL,
    entity_type VARCHAR NOT NULL,
    summary VARCHAR,  -- NULL if it was rejected
    purpose cited_statement[] NOT NULL,
    mechanism cited_statement[] NOT NULL,
    contract cited_statement[] NOT NULL,
    rationale cited_statement[] NOT NULL,
    assumptions cited_statement[] NOT NULL,
    limitations cited_statement[] NOT NULL,
    hypotheses cited_statement[] NOT NULL,  -- What a second model says instead
    rejected INTEGER NOT NULL,  -- Statements whose citations failed
    origin VARCHAR NOT NULL,
    evidence evidence_pointer[] NOT NULL,
    confidence confidence_value NOT NULL,
    defeaters defeater[] NOT NULL,
    generated_at VARCHAR,
    generation_model VARCHAR,
    provenance provenance,
    terms VARCHAR NOT NULL  -- Private: its summary and purpose, for the text index
);
