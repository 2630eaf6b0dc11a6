((if_statement
  condition: (binary_expression left: (identifier) @caught @label "!=" right: (nil)) consequence: (_) @body) @site
  (#match? @caught "^err$|Err$") (#set! site "handler"))
((if_statement
  condition: (_) @label
  consequence: (block (statement_list . [
    (return_statement (expression_list (call_expression function: (_) @_makes) .))
    (expression_statement (call_expression function: (_) @_makes))
  ]))) @site
  (#any-of? @_makes "fmt.Errorf" "errors.New" "panic") (#not-match? @label "[eE]rr(or)?[A-Za-z0-9]* [!=]=|errors[.](Is|As)") (#set! site "guard"))
((if_statement
  condition: (_) @label
  consequence: (block (statement_list . (return_statement (expression_list [(identifier) (selector_expression)] @_error .))))) @site
  (#match? @_error "^([a-z0-9]+[.])?[eE]rr[A-Z]") (#not-match? @label "[eE]rr(or)?[A-Za-z0-9]* [!=]=|errors[.](Is|As)") (#set! site "guard"))
((return_statement (expression_list [(identifier) (selector_expression)] @label .)) @site
  (#match? @label "^([a-z0-9]+[.])?[eE]rr[A-Z]") (#set! site "raise"))

((source_file (function_declaration name: (_) @_name) @site) (#eq? @_name "main") (#set! site "main"))
((go_statement (call_expression function: (_) @part.target)) @site (#set! site "task") (#set! operation "thread"))

((composite_literal
  type: (_) @_type body: (literal_value (keyed_element key: (_) @_key value: (_) @part.name))) @site
  (#match? @_type "Command$") (#any-of? @_key "Use" "Name") (#set! site "command"))
((keyed_element key: (_) @_key value: (literal_element (true))) @site
  (#eq? @_key "InsecureSkipVerify") (#set! site "danger") (#set! category "unverified TLS"))
((composite_literal type: (qualified_type package: (_) @_package) body: (_) @_body) @site
  (#match? @_package "^(cors|middleware)$") (#match? @_body "AllowCredentials: +true")
  (#match? @_body "Origins: +[^,]*\"(https?://)?[*]\"|AllowAllOrigins: +true") (#set! site "unsafe") (#set! category "CORS for all with credentials"))
