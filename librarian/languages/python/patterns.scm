((assert_statement . (_) @label) @site (#set! site "assert"))
((raise_statement . [(call function: (_) @label) (identifier) @label (attribute) @label]?) @site (#set! site "raise"))
((if_statement condition: (_) @label consequence: (block . (raise_statement))) @site (#set! site "guard"))
((except_clause
  value: [(as_pattern . (_) @label alias: (_) @caught) (identifier) @label (attribute) @label (tuple) @label]?
  (block) @body) @site
  (#set! site "handler"))

((module (if_statement condition: (comparison_operator . (identifier) @_name (string) @_main)) @site)
  (#eq? @_name "__name__") (#match? @_main "__main__") (#set! site "main"))
((module (expression_statement (assignment left: (identifier) @_name right: [(list) (tuple)] @part.names) @site))
  (#eq? @_name "__all__") (#set! site "exports"))

((comparison_operator . (string) @part.name (attribute) @_all .) @site
  (#eq? @_all "os.environ") (#set! site "setting") (#set! category "environment") (#set! operation "read"))
((assignment
  left: (identifier) @_name
  right: [
    (dictionary (pair key: (string) @part.name value: (_) @part.default) @site)
    (call arguments: (argument_list . (dictionary (pair key: (string) @part.name value: (_) @part.default) @site)))
  ])
  (#match? @_name "(?i)config|settings|defaults") (#set! site "setting") (#set! operation "define"))
