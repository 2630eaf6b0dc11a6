((class_definition body: (block (expression_statement (assignment left: (identifier) @_name right: (string) @part.name) @site)))
  (#any-of? @_name "__tablename__" "db_table") (#set! site "model"))
((class_definition superclasses: (argument_list (keyword_argument name: (_) @_name value: (true)) @site))
  (#eq? @_name "table") (#set! site "model") (#set! category "sqlmodel"))
