-- The structures that tables share, and the macros that make them. They mirror librarian/model.
CREATE TYPE confidence_value AS STRUCT(
    kind VARCHAR, value DOUBLE, samples BIGINT, dataset VARCHAR, formula VARCHAR, inputs MAP(VARCHAR, DOUBLE),
    low DOUBLE, high DOUBLE, basis VARCHAR, reason VARCHAR
);
CREATE TYPE evidence_pointer AS STRUCT(kind VARCHAR, path VARCHAR, line INTEGER, end_line INTEGER, ref VARCHAR);
CREATE TYPE defeater AS STRUCT(kind VARCHAR, severity VARCHAR, subject VARCHAR, description VARCHAR);

CREATE MACRO deterministic() AS {kind: 'deterministic', value: 1}::confidence_value;
CREATE MACRO measured(value, samples, dataset) AS
    {kind: 'measured', value: value, samples: samples, dataset: dataset}::confidence_value;
CREATE MACRO bounded(low, high, basis) AS {kind: 'bounded', low: low, high: high, basis: basis}::confidence_value;
CREATE MACRO absent(reason) AS {kind: 'absent', reason: reason}::confidence_value;

CREATE MACRO span(path, line, end_line) AS {kind: 'span', path: path, line: line, end_line: end_line}::evidence_pointer;
CREATE MACRO whole_file(path) AS {kind: 'span', path: path}::evidence_pointer;

CREATE MACRO no_defeaters() AS []::defeater[];
CREATE MACRO defeater_if(active, kind, severity, subject, description) AS
    CASE WHEN active THEN [{kind: kind, severity: severity, subject: subject, description: description}]::defeater[]
    ELSE no_defeaters() END;

CREATE MACRO directory_of(path) AS CASE WHEN contains(path, '/') THEN regexp_replace(path, '/[^/]*$', '') ELSE '.' END;

CREATE MACRO report_record(name, path, line) AS {kind: 'record', ref: name, path: path, line: line}::evidence_pointer;

-- What a change of this age still counts for. A decimal, so that sums do not vary with the order of rows.
CREATE MACRO recency(age_days, half_life_days := 365) AS
    greatest(pow(0.5, age_days / half_life_days), 1e-9)::DECIMAL(18, 12);

CREATE MACRO commit_pointer(id) AS {kind: 'commit', ref: id}::evidence_pointer;
