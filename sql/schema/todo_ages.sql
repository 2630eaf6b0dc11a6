CREATE TABLE todo_ages (
    path VARCHAR NOT NULL,
    text VARCHAR NOT NULL,  -- As in `comments`
    commit VARCHAR NOT NULL  -- The earliest in which it was found
);
