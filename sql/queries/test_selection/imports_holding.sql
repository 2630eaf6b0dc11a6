SELECT path, line, module, name FROM imports WHERE contains(module, $text) OR name = $text ORDER BY ALL
