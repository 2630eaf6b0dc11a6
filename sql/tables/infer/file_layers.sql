-- stage: infer
-- domain: structure
-- description: Each source file's architectural layer, guessed from its name or its nearest directory's. Level 1 is the
--   top.
-- reads: file_roles
WITH conventions (layer, level, names) AS (
    VALUES
        ('presentation', 1, 'components|pages|screens|widgets|layouts|ui'),
        ('interface', 1, 'controller|controllers|routes|router|routers|handlers|endpoints|views|resolvers|api|cli|cmd'),
        ('service', 2, 'service|services|usecases|interactors|jobs|tasks|workers'),
        ('data', 3, 'models|entity|entities|schemas|repository|repositories|dao|db|database|crud|migrations'),
        ('configuration', 4, 'config|configuration|settings'),
        ('utility', 4, 'util|utils|utilities|helpers|shared')
),
words AS (
    -- The last word of a file's name counts: `UserController.java`, `user.service.ts`, `user_repository.go`.
    -- What stands above `src` names a package, as in `apps/api/src`, and not a layer.
    SELECT path, is_view, unnest(parts) AS word, generate_subscripts(parts, 1) AS depth
    FROM (
        SELECT path, split(lower(regexp_replace(directory_of(path), '^.*/src(/|$)', '')), '/')
            || [lower(regexp_extract(parse_filename(path, true, 'forward_slash'), '[A-Z]?[a-z]+$'))] AS parts,
            regexp_matches(path, '\.([jt]sx|vue|svelte|astro|erb|razor|cshtml|blade\.php)$') AS is_view
        FROM file_roles
        WHERE is_source
    )
)
SELECT path, arg_max(layer, depth) AS layer, arg_max(level, depth) AS level
FROM words JOIN (SELECT layer, level, unnest(split(names, '|')) AS word FROM conventions) USING (word)
WHERE level = 1 OR NOT is_view  -- `Settings.tsx` is a page about settings.
GROUP BY path
