-- Where a tool writes the changelog afterwards, its entries cite their pull requests.
SELECT issue, [arg_min(text, (path, line))]
FROM records
WHERE kind = 'changelog' AND list_contains($numbers::INTEGER[], issue)
GROUP BY issue
