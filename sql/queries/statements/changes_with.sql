-- A lower chance than this is more often noise than a reminder.
SELECT DISTINCT ON (other_path)
    format('{} changes with {}: chance {:.0f}%; {}', other_path, subject, 100 * chance, reasons[1]) AS text, evidence[:1] AS evidence
FROM change_impact, asked
WHERE subject IN (FROM scope_files) AND (is_whole OR other_path NOT IN (FROM scope_files)) AND chance >= 0.2
ORDER BY chance DESC, other_path, subject
