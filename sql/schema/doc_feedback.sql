CREATE TABLE doc_feedback (
    tier VARCHAR NOT NULL,
    -- fault is why it fails DocsAllPassed, in a few words, and detail says more
    required STRUCT(name VARCHAR, path VARCHAR, fault VARCHAR, detail VARCHAR)[] NOT NULL,
    has_review BOOLEAN NOT NULL,
    risks VARCHAR[] NOT NULL
);
