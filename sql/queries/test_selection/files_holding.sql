SELECT path FROM contents JOIN files USING (path) WHERE is_code AND contains(text, $text) ORDER BY path
