CREATE TABLE library_entries (
    id VARCHAR NOT NULL,
    title VARCHAR,
    author VARCHAR,
    isbn VARCHAR,  -- Thirteen digits
    type VARCHAR,
    status VARCHAR,
    scope VARCHAR[] NOT NULL,
    read_id VARCHAR,
    source VARCHAR,
    location VARCHAR,
    priority INTEGER,
    evidence_tier VARCHAR,
    added_at DATE,
    notes VARCHAR,
    line INTEGER NOT NULL,
    is_usable BOOLEAN NOT NULL,
    problems VARCHAR[] NOT NULL
);
