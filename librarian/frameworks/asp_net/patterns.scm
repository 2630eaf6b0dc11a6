((assignment_expression left: (member_access_expression name: (_) @label)) @site
  (#eq? @label "FallbackPolicy") (#set! site "mapping") (#set! category "asp.net") (#set! operation "everywhere"))
((class_declaration (base_list (identifier) @_base) body: (declaration_list (method_declaration name: (_) @_name) @site))
  (#any-of? @_base "BackgroundService" "IHostedService") (#any-of? @_name "ExecuteAsync" "StartAsync")
  (#set! site "task") (#set! category "class") (#set! operation "worker"))
