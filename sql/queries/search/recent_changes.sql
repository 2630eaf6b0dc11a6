-- A half-life of a quarter foretold the next fix better than one of a year, or of three.
SELECT path, sum(recency(age_days, half_life_days := 90))::DOUBLE, sum((1 / sqrt(files))::DECIMAL(18, 9))::DOUBLE
FROM file_history
WHERE is_edit AND NOT is_bulk AND NOT is_bot
GROUP BY path
