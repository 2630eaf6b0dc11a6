-- What the product itself depends on. Bundled frameworks are often listed among npm's development dependencies.
SELECT DISTINCT ecosystem, one.key, path, directory
FROM (SELECT ecosystem, path, directory, unnest(dependencies) AS one FROM manifests) JOIN files USING (path)
WHERE role NOT IN ('test', 'vendored', 'docs') AND NOT is_beside_product(path)
    AND (one.scope = 'runtime' OR one.key IN ('@sveltejs/kit', 'nuxt', 'astro', '@react-router/dev'))
ORDER BY ALL
