-- Source files in languages with no grammar, the largest first.
SELECT path FROM files WHERE is_code AND depth = 'text' AND skipped IS NULL AND role = 'source' AND lines > 0
ORDER BY length(bin(bytes)) DESC, path
