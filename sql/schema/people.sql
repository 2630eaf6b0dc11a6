CREATE TABLE people (
    id VARCHAR NOT NULL,  -- The address in lower case, with the name where that is not unique
    name VARCHAR NOT NULL,
    email VARCHAR NOT NULL,
    is_bot BOOLEAN NOT NULL,
    commits INTEGER NOT NULL,  -- As author or co-author
    last_at TIMESTAMP NOT NULL,
    handles VARCHAR[] NOT NULL,  -- On the forge, as noreply addresses show them
    signatures STRUCT(name VARCHAR, email VARCHAR)[] NOT NULL  -- As recorded, without .mailmap
);
