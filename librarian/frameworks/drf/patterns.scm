((class_definition body: (block (expression_statement (assignment left: (identifier) @_name right: (_) @part.target) @site)))
  (#any-of? @_name "permission_classes" "authentication_classes") (#set! site "access"))
