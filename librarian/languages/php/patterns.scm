((throw_expression (object_creation_expression . (_) @label)?) @site (#set! site "raise"))
((if_statement condition: (parenthesized_expression . (_) @label) body: (compound_statement . (expression_statement (throw_expression)))) @site
  (#set! site "guard"))
((catch_clause type: (_) @label name: (variable_name (name) @caught)? body: (_) @body) @site (#set! site "handler"))
((subscript_expression . (variable_name (name) @_name)) @site
  (#any-of? @_name "_GET" "_POST" "_REQUEST" "_COOKIE" "_FILES") (#set! site "io") (#set! category "request") (#set! operation "read"))
((subscript_expression . (variable_name (name) @_name) . (_) @part.name) @site
  (#eq? @_name "_ENV") (#set! site "setting") (#set! category "environment") (#set! operation "read"))
