CREATE TABLE embedding_clusters (
    path VARCHAR NOT NULL,
    cluster VARCHAR NOT NULL  -- The first of its paths
);
