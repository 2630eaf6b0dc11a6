SELECT array_to_string(string_split(text, chr(10))[$line:$line + 40], ' ') FROM contents WHERE path = $path
