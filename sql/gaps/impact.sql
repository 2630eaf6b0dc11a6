-- categories: impact
-- reads: impact_model, head
SELECT
    'impact', 'medium', []::VARCHAR[],
    format(
        '{}, so the chance that files change together comes from {}.',
        if(is_partial, 'Too few commits that git can read in full', 'Too few commits') || ' change several code files', dataset
    ),
    CASE
        WHEN is_partial THEN if(is_filtered, 'Clone again without --filter', 'git fsck')
        WHEN len(boundary) > 0 THEN 'git fetch --unshallow'
        ELSE 'librarian refresh, when there is more history'
    END
FROM impact_model, head
WHERE NOT is_own
