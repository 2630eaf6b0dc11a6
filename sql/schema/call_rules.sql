CREATE TABLE call_rules (
    language VARCHAR NOT NULL,
    rule VARCHAR NOT NULL,
    confident BOOLEAN NOT NULL,
    confidence confidence_value NOT NULL
);
