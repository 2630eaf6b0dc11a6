CREATE TABLE function_bodies (
    path VARCHAR NOT NULL,
    id VARCHAR NOT NULL,  -- Only functions that have one of these two
    nesting INTEGER NOT NULL,
    body_digest VARCHAR  -- The same for copies, whatever their docs and white space. NULL for a small function
);
