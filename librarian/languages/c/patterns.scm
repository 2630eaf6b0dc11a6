((function_definition declarator: (function_declarator declarator: (identifier) @_name)) @site (#eq? @_name "main") (#set! site "main"))
