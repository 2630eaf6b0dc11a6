SELECT path FROM unnest($paths::VARCHAR[]) AS asked (path) ANTI JOIN impact_pairs USING (path) ORDER BY path
