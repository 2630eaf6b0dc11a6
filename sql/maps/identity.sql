-- question: What exists? Each entity with its kind, language, parser, role and package. The most central files come first.
-- column subject: The entity's id
-- column kind: Such as file, class, function or method
-- column language: The language that it is written in
-- column parser: What found it. `text` means that its language has no grammar
-- column role: Its file's role, such as source, test or docs
-- column package: The package that it belongs to
-- column package_name: That package's name in its manifest
-- column frameworks: The frameworks that its file imports
-- column path: Its file
-- column file_rank: How much its file is depended on. 1 is the most
-- main: kind, language, role
-- domain: identity
-- evidence: The tree, manifests, imports
-- reads: files, entities, imports, parse_problems, directories, file_ranks
-- gaps: language, manifest, parsing, skipped
-- view: yes
-- order: role <> 'source', is_aside(path) OR is_migration(path) OR starts_with(path, '.'), parser = 'text', kind <> 'file',
--   file_rank, path, evidence[1].line
WITH frameworks (module, framework) AS (
    VALUES
        ('flask', 'Flask'), ('fastapi', 'FastAPI'), ('django', 'Django'), ('dagster', 'Dagster'), ('pytest', 'pytest'),
        ('sqlalchemy', 'SQLAlchemy'), ('celery', 'Celery'), ('react', 'React'), ('vue', 'Vue'), ('svelte', 'Svelte'),
        ('next', 'Next.js'), ('@angular/core', 'Angular'), ('@nestjs/common', 'NestJS'), ('express', 'Express'),
        ('hono', 'Hono'), ('vitest', 'Vitest'), ('github.com/gin-gonic/gin', 'Gin'), ('org.springframework', 'Spring'),
        ('org.junit', 'JUnit'), ('rails', 'Rails'), ('rest_framework', 'Django REST framework'), ('Illuminate', 'Laravel'),
        ('github.com/go-chi/chi', 'chi'), ('Microsoft.AspNetCore', 'ASP.NET'), ('@sveltejs/kit', 'SvelteKit'), ('nuxt', 'Nuxt')
),
modules AS (
    SELECT imported.module, framework
    FROM (SELECT DISTINCT module FROM imports) AS imported JOIN frameworks
        ON starts_with(replace(imported.module, '\', '.') || '.', frameworks.module || '.') OR starts_with(imported.module, frameworks.module || '/')
),
used AS (
    SELECT path, list(DISTINCT framework ORDER BY framework) AS frameworks FROM imports JOIN modules USING (module) GROUP BY path
)
SELECT
    id AS subject,
    kind,
    entities.language,
    parser,
    role,
    directories.package,
    package_name,
    coalesce(frameworks, []) AS frameworks,
    entities.path,
    rank AS file_rank,
    [span(entities.path, start_line, end_line)] AS evidence,
    -- That it exists, where, and of what kind is the parser's word. Its role and frameworks go by convention.
    deterministic() AS confidence,
    defeater_if(
        entities.path IN (SELECT path FROM parse_problems), 'coverage_gap', 'medium', entities.path,
        'The file was parsed only in part.'
    ) AS defeaters
FROM entities
JOIN files USING (path)
JOIN directories ON directory = directory_of(entities.path)
LEFT JOIN file_ranks ON file_ranks.path = entities.path
LEFT JOIN used ON used.path = entities.path
