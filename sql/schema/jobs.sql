CREATE TABLE jobs (
    path VARCHAR NOT NULL,
    tool VARCHAR NOT NULL,  -- github, gitlab, make, docker, script or tox
    name VARCHAR,  -- NULL in the one row of a file that cannot be read
    line INTEGER NOT NULL,
    triggers VARCHAR[] NOT NULL,
    needs VARCHAR[] NOT NULL,
    uses VARCHAR[] NOT NULL,
    commands VARCHAR[] NOT NULL,
    invokes STRUCT(tool VARCHAR, directory VARCHAR, name VARCHAR)[] NOT NULL,  -- Whether or not there is such a job
    problem VARCHAR
);
