((class_definition superclasses: (argument_list (attribute) @_base @site))
  (#eq? @_base "models.Model") (#set! site "model") (#set! category "django"))
((class_definition
  name: (_) @_meta body: (block (expression_statement (assignment left: (identifier) @_name right: (true)) @site)))
  (#eq? @_meta "Meta") (#eq? @_name "abstract") (#set! site "model") (#set! operation "abstract"))
