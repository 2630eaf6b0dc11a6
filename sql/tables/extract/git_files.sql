-- stage: extract
-- domain: history
-- description: The files that say how to read history. Kept apart, so that an edit elsewhere reruns no history step.
-- reads: contents
SELECT path, text, skipped
FROM contents
WHERE path IN (
    '.mailmap', '.git-blame-ignore-revs', '.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS', '.gitlab/CODEOWNERS'
)
