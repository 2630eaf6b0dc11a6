-- One commit in common is chance, so the share is shrunk towards nothing where there are few.
SELECT path, other_path, share * together / (together + 1.0)::DOUBLE
FROM cochange
WHERE path IN (SELECT unnest($seeds::JSON::VARCHAR[]))
