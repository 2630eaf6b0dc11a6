CREATE TABLE spans (
    trace_id VARCHAR NOT NULL,
    span_id VARCHAR NOT NULL,
    parent_id VARCHAR,
    service VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,  -- internal, server, client, producer or consumer
    milliseconds DOUBLE NOT NULL,
    is_error BOOLEAN NOT NULL,
    method VARCHAR,  -- Of an HTTP request
    route VARCHAR,  -- As the framework spells it: /orders/{order_id}
    function VARCHAR,  -- These three are from the span's `code.*` attributes
    path VARCHAR,
    line INTEGER,
    report VARCHAR NOT NULL,  -- An id in `reports`
    evidence evidence_pointer[] NOT NULL,
    defeaters defeater[] NOT NULL  -- `file_changed`, once the file differs from the one that the report saw
);
