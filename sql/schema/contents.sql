CREATE TABLE contents (
    path VARCHAR NOT NULL,
    -- Decoded, with LF line ends and secrets masked. Compressed, no text could be read without 2,047 others.
    text VARCHAR USING COMPRESSION uncompressed,
    text_hash VARCHAR,
    bytes BIGINT,  -- Of the text, as UTF-8
    skipped VARCHAR,  -- Why there is no text
    secrets STRUCT(line INTEGER, kind VARCHAR)[] NOT NULL  -- What was masked, never its value
);
