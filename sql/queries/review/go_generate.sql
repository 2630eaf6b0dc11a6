SELECT count(*) FROM contents WHERE directory_of(path) = $folder AND contains(text, '//go:generate ')
