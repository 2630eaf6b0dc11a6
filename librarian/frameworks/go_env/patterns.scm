((field_declaration tag: (raw_string_literal) @part.name) @site
  (#match? @part.name "[` ](env|envconfig|envPrefix|env-prefix):") (#set! site "settings_tag"))
((keyed_element key: (_) @_key value: (literal_element [(interpreted_string_literal) @part.name (composite_literal body: (_ . (_) @part.name))])) @site
  (#any-of? @_key "EnvVar" "EnvVars") (#set! site "setting") (#set! category "environment") (#set! operation "read"))
