((attribute name: (_) @word) @site (#set! site "annotation"))
([(throw_statement (object_creation_expression type: (_) @label)?) (throw_expression (object_creation_expression type: (_) @label))] @site
  (#set! site "raise"))
((if_statement condition: (_) @label consequence: [(throw_statement) (block . (throw_statement))]) @site (#set! site "guard"))
((catch_clause (catch_declaration type: (_) @label name: (_)? @caught)? body: (_) @body) @site (#set! site "handler"))
((method_declaration name: (_) @_name) @site (#eq? @_name "Main") (#set! site "main"))
