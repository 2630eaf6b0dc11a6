CREATE TABLE components (
    id VARCHAR NOT NULL,  -- Its dominant directory, with `#name` where two share one; or its name in librarian.toml
    directory VARCHAR NOT NULL,
    method VARCHAR NOT NULL,  -- config, directory, louvain, or hybrid (a directory that Louvain split)
    files INTEGER NOT NULL,
    source_files INTEGER NOT NULL,
    cohesion DOUBLE,  -- The share of its source files' links, by weight, that stay inside it
    modularity DOUBLE,  -- Of the whole division, so the same in every row. NULL if no source files are linked
    strays VARCHAR[] NOT NULL,  -- Its files that Louvain puts with the bulk of another component
    cycle_with VARCHAR[] NOT NULL,  -- The components that it uses along a cycle of directories
    paths VARCHAR[] NOT NULL
);
