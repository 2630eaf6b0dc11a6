((class name: (_) @label body: (body_statement (method name: (_) @_name) @site))
  (#match? @label "(Job|Worker)$") (#eq? @_name "perform") (#set! site "task") (#set! category "class") (#set! operation "worker"))
