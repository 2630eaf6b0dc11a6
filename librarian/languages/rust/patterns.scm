((attribute . (identifier) @word) @site (#set! site "annotation"))
((macro_invocation macro: (identifier) @_name (token_tree) @label) @site (#match? @_name "^(debug_)?assert|^ensure$") (#set! site "assert"))
((macro_invocation macro: (identifier) @label) @site (#any-of? @label "panic" "bail") (#set! site "raise"))
((if_expression
  condition: (_) @label
  consequence: (block . (expression_statement [
    (return_expression (call_expression function: (identifier) @_name)) (macro_invocation macro: (identifier) @_name)
  ]))) @site
  (#any-of? @_name "Err" "panic" "bail") (#set! site "guard"))
((source_file (function_item name: (_) @_name) @site) (#eq? @_name "main") (#set! site "main"))
((unsafe_block) @site (#set! site "danger") (#set! category "unsafe code"))
