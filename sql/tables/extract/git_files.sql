-- stage: extract
-- domain: history
-- description: The text of .mailmap, .git-blame-ignore-revs and CODEOWNERS. A separate table, so that edits to other
--   files do not rerun the history steps.
-- reads: contents
SELECT path, text, skipped
FROM contents
WHERE path IN (SELECT unnest([  -- With a plain list, DuckDB reads every file's text.
    '.mailmap', '.git-blame-ignore-revs', '.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS', '.gitlab/CODEOWNERS'
]))
