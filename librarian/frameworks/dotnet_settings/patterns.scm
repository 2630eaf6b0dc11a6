((binary_expression
  left: (element_access_expression expression: (_) @_holder subscript: (_ . (argument) @part.name .)) "??" right: (string_literal) @part.default) @site
  (#match? @_holder "(^_?|[.])[cC]onfig(uration)?$") (#set! site "setting") (#set! category "key") (#set! operation "read"))
((element_access_expression expression: (_) @_holder subscript: (_ . (argument) @part.name .)) @site
  (#match? @_holder "(^_?|[.])[cC]onfig(uration)?$") (#set! site "setting") (#set! category "key") (#set! operation "read"))
