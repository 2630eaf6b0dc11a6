CREATE TABLE chunks (
    path VARCHAR NOT NULL,
    entity VARCHAR NOT NULL,  -- The function, class or file that these lines belong to
    start_line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    name_terms VARCHAR NOT NULL,  -- On an entity's first chunk only
    terms VARCHAR NOT NULL
);
