CREATE TABLE framework_links (
    path VARCHAR NOT NULL,
    line INTEGER NOT NULL,
    source VARCHAR NOT NULL,  -- The id of what makes the target run
    target VARCHAR NOT NULL,
    rule VARCHAR NOT NULL  -- See LinkRule in librarian/frameworks/wiring/links.py
);
