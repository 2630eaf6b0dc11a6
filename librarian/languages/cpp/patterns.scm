((function_definition declarator: (function_declarator declarator: (identifier) @_name)) @site (#eq? @_name "main") (#set! site "main"))
((throw_statement (call_expression function: (_) @label)?) @site (#set! site "raise"))
((if_statement condition: (condition_clause value: (_) @label) consequence: [(throw_statement) (compound_statement . (throw_statement))]) @site
  (#set! site "guard"))
((catch_clause
  parameters: (parameter_list (parameter_declaration type: (_) @label declarator: (_ (identifier) @caught)?)?) body: (_) @body) @site
  (#set! site "handler"))
