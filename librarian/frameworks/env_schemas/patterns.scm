((pair key: (property_identifier) @_key value: (string) @part.name) @site
  (#eq? @_key "env") (#match? @part.name "^.[A-Z][A-Z0-9]*_[A-Z0-9_]+.$") (#set! site "setting") (#set! category "environment") (#set! operation "read"))
