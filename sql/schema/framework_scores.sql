CREATE TABLE framework_scores (
    subject VARCHAR NOT NULL,  -- routes, tables, settings or tested
    framework VARCHAR NOT NULL,  -- For settings and tested: a language
    precision confidence_value NOT NULL,
    recall confidence_value NOT NULL
);
