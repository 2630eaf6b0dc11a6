-- question: What is stored, and who touches it? Each table or model with its columns, keys and migrations, and the code
--   that reads and writes it.
-- domain: structure
-- evidence: SQL definitions, migrations, and SQLAlchemy, SQLModel, Django, Prisma, JPA, GORM and ActiveRecord models
-- reads: models
-- gaps: declared, models, patterns
-- order: len(readers) + len(writers) DESC, name
SELECT
    coalesce(model, path) AS subject,
    name,
    framework,
    columns,
    primary_key,
    foreign_keys,
    readers,
    writers,
    [migration.path FOR migration IN migrations] AS migrations,
    [span(path, line, line)] || [span(place.path, place.line, place.line) FOR place IN schemas || migrations IF place.path <> path] AS evidence,
    by_pattern() AS confidence,
    defeater_if(
        len(readers) + len(writers) = 0, 'coverage_gap', 'low', name,
        'No code that names it was found. It may be reached through a relation, or from elsewhere.'
    ) AS defeaters
FROM models
