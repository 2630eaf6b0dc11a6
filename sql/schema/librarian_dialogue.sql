CREATE TABLE librarian_dialogue (
    query_id VARCHAR NOT NULL,  -- What `feedback` takes
    query_type VARCHAR NOT NULL,  -- why, how, what_if, where, when, who, recommend or explain
    query_text VARCHAR NOT NULL,
    query_parsed STRUCT(key VARCHAR, subjects VARCHAR[]) NOT NULL,  -- Two wordings of one question share a key
    response_text VARCHAR NOT NULL,  -- A line for each statement, after its origin
    response_confidence confidence_value NOT NULL,  -- When it was first given
    response_evidence evidence_pointer[] NOT NULL,
    origin VARCHAR NOT NULL,  -- llm; noted, for a correction; or structural, where the answer is only evidence
    statements STRUCT(text VARCHAR, provenance provenance)[] NOT NULL,  -- The model's, for the audit
    provenance provenance,
    model VARCHAR,  -- NULL where the answer is only evidence
    user_rating INTEGER,  -- The latest, from 1 to 5
    user_correction VARCHAR,
    asked_at TIMESTAMP NOT NULL,  -- UTC
    response_time_ms INTEGER NOT NULL
);
