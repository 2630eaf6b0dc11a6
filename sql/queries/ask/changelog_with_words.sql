SELECT title, text, path, line, end_line, len([stem FOR stem IN $stems::VARCHAR[] IF contains(lower(text), stem)]) AS stems
FROM records
WHERE kind = 'changelog' AND stems > 0
ORDER BY stems DESC, path, line
LIMIT 500
