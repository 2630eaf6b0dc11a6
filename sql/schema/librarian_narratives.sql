CREATE TABLE librarian_narratives (
    part VARCHAR NOT NULL,  -- Private: the subject whose result gave this row
    narrative_id VARCHAR NOT NULL,
    narrative_type VARCHAR NOT NULL,  -- component, system, module, topic, workflow, feature or outline
    subject_id VARCHAR NOT NULL,
    topic VARCHAR,  -- Its name
    overview VARCHAR,
    mental_model VARCHAR,
    content cited_statement[] NOT NULL,
    entities VARCHAR[] NOT NULL,  -- Those that it cites
    rejected INTEGER NOT NULL,  -- Statements of its reply whose citations failed
    origin VARCHAR NOT NULL,
    evidence evidence_pointer[] NOT NULL,
    confidence confidence_value NOT NULL,
    defeaters defeater[] NOT NULL,
    generated_at VARCHAR,
    generation_model VARCHAR,
    provenance provenance
);
