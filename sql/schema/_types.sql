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
-- Names, as the words of a text to embed.
CREATE MACRO words_of(names) AS
    lower(regexp_replace(regexp_replace(left(names, 300), '([a-z0-9])([A-Z])', '\1 \2', 'g'), '[_./]+', ' ', 'g'));

-- The hierarchy's texts. `tokens_in` is `tokens` in librarian/features/context/budget.py.
CREATE MACRO tokens_in(text) AS ((length(text) + 3) // 4)::INTEGER;
-- The lambda names each argument once. A macro copies it to each use, which multiplies the planning of nested calls.
CREATE MACRO clipped(text, most) AS list_transform([{whole: text, room: most}], lambda it: CASE
    WHEN length(it.whole) <= it.room THEN it.whole
    ELSE regexp_replace(left(it.whole, greatest(it.room - 1, 0)), '[,;:]? \S{0,15}$', '') || '…'
END)[1];
CREATE MACRO in_quotes(text, most) AS '“' || clipped(nullif(text, ''), most - 2) || '”';
CREATE MACRO counted(number, noun) AS format('{:,} {}{}', number, noun, if(number = 1, '', 's'));
-- A line with as many of the items as fit, and at least one. NULL if there are none.
CREATE MACRO listed(label, items, most) AS list_transform(
    [greatest(1, len([at_ FOR at_ IN range(1, least(len(items), 30) + 1) IF length(array_to_string(items[:at_], ', ')) <= most]))],
    lambda shown: CASE WHEN len(items) > 0 THEN label || ': ' || clipped(array_to_string(items[:shown], ', '), most)
        || if(len(items) > shown, format(' and {:,} more', len(items) - shown), '') END
)[1];
-- A doc comment's first paragraph, on one line, without an underlined title, tags, markup and words to linters.
CREATE MACRO opening_of(doc) AS trim(regexp_replace(regexp_replace(regexp_replace(
    regexp_replace(regexp_replace(left(doc, 1000), '(?m)^:(?: |$)|^@(?:module|description|fileoverview|file|brief)\b'
        || '|^(?:eslint-|@ts-|prettier-|biome-|deno-lint-|noinspection |nolint|go:\w|pylint:|type: ignore|<reference ).*\n?', '', 'g'),
        '^\s*(?:(?:[-=~*]{3,}\n)?[^\n]*\n[-=~*]{3,}\n\s*)?(?s:(.*?)(?:(?:^|\n)\s*(?:\n|@\w|:\w+[ :][^`]|>>>|\.\. ).*)?)$', '\1'),
    '(?::[\w:]+:)?`+[~.!]*([^`<]+?)(?: <[^`]*>)?`+|\{@\w+ ([^}]*)\}', '\1\2', 'g'), '</?(?:summary|p|code|c)>', '', 'g'), '\s+', ' ', 'g'
));
-- By convention these folders use the product, or build it, and are no part of it. Java's `com/example/` is not one.
CREATE MACRO is_beside_product(path) AS regexp_matches(
    regexp_replace(path, '(^|/)src/.*', '\1'), '(?i)(^|/)(\.\w[^/]*|_?(examples?|samples?|demos?)|bench(es|marks?)?|docs?|scripts|\w+[-_]tests)/'
);
CREATE MACRO first_sentence(text) AS regexp_replace(text, '^(.{12,}?(?:[^.\s]{2}[.!?]|[。！？]))(?: +[^a-z ].*)$|^(.*?。).*$', '\1\2');

CREATE MACRO report_record(name, path, line) AS {kind: 'record', ref: name, path: path, line: line}::evidence_pointer;

-- What a change of this age still counts for. A decimal, so that sums do not vary with the order of rows.
CREATE MACRO recency(age_days, half_life_days := 365) AS
    greatest(pow(0.5, age_days / half_life_days), 1e-9)::DECIMAL(18, 12);

CREATE MACRO commit_pointer(id) AS {kind: 'commit', ref: id}::evidence_pointer;

CREATE MACRO derived(value, formula, inputs) AS
    {kind: 'derived', value: round(value, 4), formula: formula, inputs: inputs}::confidence_value;

-- Roll-ups: three aggregates over the children of one parent. Its confidence is its lowest child's, times 0.95.
-- The factor is PROPAGATION in librarian/model/staleness.py.
CREATE MACRO rolled_confidence(child) AS
    CASE WHEN count(coalesce(child.value, child.low)) = 0 THEN absent('None of its parts has a measured confidence.')
    ELSE derived(
        min(coalesce(child.value, child.low)) * 0.95, 'lowest * 0.95',
        MAP {
            'lowest': min(coalesce(child.value, child.low)),
            'parts': count(*),
            'unmeasured_parts': count(*) - count(coalesce(child.value, child.low))
        }
    ) END;
-- A critical defeater always passes up, and high ones do as one if over half of the children have any.
CREATE MACRO inherited_defeaters(children, parent) AS
    list_sort(list_distinct(coalesce(
        flatten(list([d FOR d IN children IF d.severity = 'critical']) FILTER (len(children) > 0)), no_defeaters()
    ))) || defeater_if(
        2 * count([d FOR d IN children IF d.severity = 'high'][1]) > count(*),
        min([d FOR d IN children IF d.severity = 'high'][1]).kind, 'high', parent,
        format(
            '{} of its {} parts are in doubt, such as {}.', count([d FOR d IN children IF d.severity = 'high'][1]),
            count(*), min([d FOR d IN children IF d.severity = 'high'][1]).subject
        )
    );
-- Medium ones are only counted, and low ones stay where they are.
CREATE MACRO medium_defeaters(children) AS sum(len([d FOR d IN children IF d.severity = 'medium']))::BIGINT;

-- From rows with a path, a component, a confidence and defeaters, to each file, each component and the system.
CREATE MACRO roll_up(leaves) AS TABLE
    WITH of_files AS (
        SELECT
            path AS subject, 'file' AS kind, component, rolled_confidence(confidence) AS confidence,
            inherited_defeaters(defeaters, path) AS defeaters, medium_defeaters(defeaters) AS doubts
        FROM query_table(leaves)
        GROUP BY path, component
    ),
    of_components AS (
        SELECT
            component AS subject, 'component' AS kind, rolled_confidence(confidence) AS confidence,
            inherited_defeaters(defeaters, component) AS defeaters, sum(doubts)::BIGINT AS doubts
        FROM of_files
        GROUP BY component
    )
    SELECT * EXCLUDE (component) FROM of_files
    UNION ALL
    FROM of_components
    UNION ALL
    SELECT '.', 'system', rolled_confidence(confidence), inherited_defeaters(defeaters, '.'), sum(doubts)::BIGINT
    FROM of_components
    HAVING count(*) > 0;
-- The kind of a row from `GROUP BY ROLLUP (component, path)`, whose subject is `coalesce(path, component, '.')`.
CREATE MACRO rolled_kind(component, path) AS
    CASE WHEN path IS NOT NULL THEN 'file' WHEN component IS NOT NULL THEN 'component' ELSE 'system' END;

-- From benchmarks/risk.py: where each level starts, and how many of its held-out files were fixed within a year.
CREATE MACRO risk_levels() AS TABLE
    FROM (VALUES ('low', 0, 0.12, 981), ('medium', 3.5, 0.46, 216), ('high', 5, 0.75, 146)) AS levels (level, lowest, fixed, samples);

CREATE MACRO by_pattern() AS absent('Found by pattern matching, whose precision is not measured.');

-- An aggregate over rows of `outcomes`: the share that succeeded, or NULL with none. One success is assumed beside them,
-- so that a first failure halves it and does not wipe out the whole geometric mean.
CREATE MACRO reliability(number, failed) AS
    (count(DISTINCT number) FILTER (NOT failed) + 1) / (nullif(count(DISTINCT number), 0) + 1);
-- One failure may be chance.
CREATE MACRO repeated_failures(path, streak) AS
    defeater_if(streak >= 2, 'test_failure', 'high', path, format('The last {} outcomes recorded for it were failures.', streak));

-- Where a model's text came from, and one of its sentences. A statement has a provenance where it differs from its row's.
CREATE TYPE provenance AS STRUCT(provider VARCHAR, model VARCHAR, "at" VARCHAR, prompt_digest VARCHAR);
CREATE TYPE cited_statement AS STRUCT(
    section VARCHAR, name VARCHAR, text VARCHAR, status VARCHAR, evidence evidence_pointer[], defeaters defeater[],
    provenance provenance
);

-- Code that serves the project's developers or readers, and is not the product. Below a JVM source root the folders
-- are packages, and below an application's own folders `scripts` and `samples` are what it serves.
CREATE MACRO is_aside(path) AS regexp_matches(
    regexp_replace(path, '(^|/)(src/\w+/(java|kotlin|scala|groovy)|com|org|app|static|public|assets|wwwroot)/.*', '\1'),
    '(^|/)(\.\w[^/]*|examples?|samples?|scripts?|benchmarks?)/'
);
-- One step in a schema's history, which ran once. Its number or folder tells it from a migration tool's own code.
CREATE MACRO is_migration(path) AS
    regexp_matches(path, '(?i)(^|/)(\w+_)?(migrations?|migrate|alembic)/(.*/)?(versions/|(v|m|version)?\d)');
-- Many files of little logic, which would pass for a main component: icons, translations, migrations, stories, others' code.
CREATE MACRO is_bulk_code(path) AS is_migration(path) OR regexp_matches(
    path,
    '(?i:(^|/)(svgs?|icons?|[\w-]+[-_]icons|emojis?|illustrations|glyphs|translations|stories|fixtures|_*generated_*|autogen'
    || '|vendored|3rdparty)/|^(deps|extern|external|vendor)/[^/]+/)'
    || '|(^|/)(locales?|i18n|lang)/[a-z]{2}([-_]\w+)?[./]|\.stories\.\w+$|(^|/)(schema|structure|data|seeds?|dump|db/.*)\.sql$'
    || '|(^|/)(Icon[A-Z]\w*|\w+Icon)\.([jt]sx|vue|svelte)$'
);
