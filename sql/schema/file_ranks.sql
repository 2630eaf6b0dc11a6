CREATE TABLE file_ranks (
    path VARCHAR NOT NULL,  -- Every code file
    score DOUBLE NOT NULL,  -- PageRank over `file_edges`. The scores add up to 1
    rank INTEGER NOT NULL,  -- 1 is the most depended on
    fan_in INTEGER NOT NULL,  -- Files that use it, tests included
    fan_out INTEGER NOT NULL,
    cycle VARCHAR,  -- The first of a group of files that all import each other, directly or not
    cycle_files INTEGER
);
