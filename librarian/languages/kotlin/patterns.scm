((annotation [(constructor_invocation (user_type) @word) @site (user_type) @word @site]) (#set! site "annotation"))
((throw_expression (call_expression . (_) @label)?) @site (#set! site "raise"))
((if_expression condition: (_) @label . [(throw_expression) (block . (throw_expression))]) @site (#set! site "guard"))
((call_expression . (identifier) @_name (value_arguments . (_) @label)) @site
  (#any-of? @_name "require" "requireNotNull" "check" "checkNotNull" "assert") (#set! site "assert"))
((catch_block (identifier) @caught (user_type) @label (block) @body) @site (#set! site "handler"))
((source_file (function_declaration name: (_) @_name) @site) (#eq? @_name "main") (#set! site "main"))
