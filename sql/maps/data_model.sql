-- question: What is stored, and who touches it? Each table with its columns, keys and migrations, and the code that
--   reads and writes it.
-- column subject: The model's id, or the file that defines the table
-- column name: The table's name
-- column framework: What defines it, such as an ORM or plain SQL
-- column columns: Its columns
-- column primary_key: The columns of its primary key
-- column foreign_keys: Its references to other tables
-- column readers: The code that reads it
-- column writers: The code that writes it
-- column migrations: The migrations that change it
-- main: name, columns, foreign_keys
-- domain: structure
-- evidence: SQL in files and strings, migrations, and the models and queries of Prisma, Django, SQLAlchemy, SQLModel,
--   ActiveRecord, Eloquent, JPA, GORM, TypeORM and Drizzle
-- reads: models, framework_scores
-- gaps: declared, models, orm, patterns
-- order: is_aside(subject), len(readers) + len(writers) DESC, name, subject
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
    [span(path, line, end_line)] || [span(place.path, place.line, place.line) FOR place IN schemas || migrations IF place.path <> path] AS evidence,
    coalesce(precision, by_pattern()) AS confidence,
    defeater_if(
        len(readers) + len(writers) = 0, 'coverage_gap', 'low', name,
        'No query of it was found. It may be reached through a relation, by a package, or from elsewhere.'
    ) AS defeaters
FROM models
LEFT JOIN (SELECT framework, precision FROM framework_scores WHERE subject = 'tables') USING (framework)
