((assert_statement . (_) @label) @site (#set! site "assert"))
((throw_statement [(object_creation_expression type: (_) @label) (identifier) @label (method_invocation name: (_) @label)]?) @site
  (#set! site "raise"))
((throws (_) @label @site) (#set! site "raise") (#set! operation "declared"))
((if_statement
  condition: (parenthesized_expression . (_) @label) consequence: [(throw_statement) (block . (throw_statement))]) @site
  (#set! site "guard"))
((catch_clause (catch_formal_parameter (catch_type) @label name: (_) @caught) body: (_) @body) @site (#set! site "handler"))
((method_declaration (modifiers "static") name: (_) @_name) @site (#eq? @_name "main") (#set! site "main"))
([(annotation name: (_) @word) (marker_annotation name: (_) @word)] @site (#set! site "annotation"))
