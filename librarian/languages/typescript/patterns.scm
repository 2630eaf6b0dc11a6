((throw_statement [(new_expression constructor: (_) @label) (call_expression function: (_) @label) (identifier) @label]?) @site
  (#set! site "raise"))
((if_statement
  condition: (parenthesized_expression . (_) @label) consequence: [(throw_statement) (statement_block . (throw_statement))]) @site
  (#set! site "guard"))
((catch_clause parameter: (_)? @caught body: (_) @body) @site (#set! site "handler"))

((type_alias_declaration value: (object_type) @fields) @site (#set! site "shape"))
((interface_declaration body: (_) @fields) @site (#set! site "shape"))

((assignment_expression left: (member_expression property: (_) @_name) right: [(identifier) (member_expression) (call_expression) (binary_expression) (ternary_expression) (template_string (template_substitution))] @_html) @site
  (#any-of? @_name "innerHTML" "outerHTML") (#not-match? @_html "^[A-Z_]+$|([iI]con|[sS]vg)$|[sS]anitize")
  (#set! site "danger") (#set! category "unescaped HTML"))

((program (expression_statement [
  (call_expression function: (identifier) @_name)
  (await_expression (call_expression function: (identifier) @_name))
  (call_expression function: (member_expression object: (call_expression function: (identifier) @_name)))
]) @site)
  (#any-of? @_name "main" "run") (#set! site "main"))

((arguments (member_expression) @site) (#any-of? @site "process.env" "import.meta.env" "Bun.env") (#set! site "whole_environment") (#set! category "given"))
((pair key: (property_identifier) @_key value: (false)) @site (#eq? @_key "rejectUnauthorized") (#set! site "danger") (#set! category "unverified TLS"))
((pair key: (property_identifier) @_key value: (false)) @site (#eq? @_key "checkOrigin") (#set! site "unsafe") (#set! category "CSRF check off"))
