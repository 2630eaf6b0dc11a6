CREATE TABLE files (
    path VARCHAR NOT NULL,
    language VARCHAR NOT NULL,
    role VARCHAR NOT NULL,  -- source, test, docs, config, generated or vendored
    is_code BOOLEAN NOT NULL,
    depth VARCHAR NOT NULL,  -- How far its language is understood: resolved, outlined or text
    bytes BIGINT NOT NULL,
    lines INTEGER NOT NULL,
    text_hash VARCHAR,
    skipped VARCHAR  -- Why it is neither parsed nor searched
);
