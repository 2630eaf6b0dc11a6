-- stage: extract
-- domain: history
-- description: The text of .mailmap, .git-blame-ignore-revs and CODEOWNERS. A separate table, so that edits to other
--   files do not rerun the history steps.
-- reads: contents
SELECT path, text, skipped
FROM contents
WHERE regexp_full_match(path, '\.mailmap|\.git-blame-ignore-revs|(\.github/|docs/|\.gitlab/)?CODEOWNERS')  -- With IN, every text is read
