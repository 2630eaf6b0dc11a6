-- One row.
CREATE TABLE vectors (
    state VARCHAR NOT NULL,  -- on, off, no model or unreachable
    text_hashes VARCHAR[] NOT NULL
);
